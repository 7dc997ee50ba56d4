#include "exec/gpu/open_device.h"

#include <algorithm>
#include <array>

#include "base/host.h"
#include "base/text.h"
#include "exec/core/failure.h"
#include "exec/cpu/simd.h"
#include "exec/gpu/cuda.h"
#include "exec/gpu/opencl.h"

namespace opscope {
namespace exec {
namespace {

struct DriverKind {
    std::string_view name;
    std::vector<DeviceInfo> (*devices)();
    std::unique_ptr<Driver> (*open)(const DeviceInfo&, int);
};

constexpr std::array<DriverKind, 2> kDrivers{
    {{"cuda", cuda::devices, cuda::open}, {"opencl", opencl::devices, opencl::open}}};

}  // namespace

std::unique_ptr<Driver> open_driver(const std::string& name) {
    const std::size_t colon = name.find(':');
    const auto* kind = std::ranges::find(kDrivers, std::string_view(name).substr(0, colon), &DriverKind::name);
    const auto index = colon == std::string::npos ? 0 : parse_integer(name.substr(colon + 1));
    if (kind == kDrivers.end() || !index || *index < 0) {
        throw InputError("--device " + quoted(name) + " must be cpu, cuda or opencl, or one such as cuda:1");
    }
    try {
        const std::vector<DeviceInfo> devices = kind->devices();
        if (*index >= std::ssize(devices)) {
            fail("{} has {}", kind->name, plural(std::ssize(devices), "device"));
        }
        return kind->open(devices[*index], static_cast<int>(*index));
    } catch (const Failure& failure) {
        fail("the device {} is not available: {}. `opscope devices` lists those that are", quoted(name),
             failure.what());
    }
}

}  // namespace exec

DeviceSurvey survey_devices() {
    DeviceSurvey survey;
    survey.devices.push_back({"cpu", "the host, with " + std::string(exec::simd_name()) + " kernels", "CPU",
                              physical_memory_bytes(), available_processors()});
    for (const exec::DriverKind& kind : exec::kDrivers) {
        try {
            for (const DeviceInfo& device : kind.devices()) {
                survey.devices.push_back(device);
                survey.toolchains.push_back(device.toolchain);
            }
        } catch (const exec::Failure& failure) {
            survey.absences.push_back({std::string(kind.name), failure.what()});
        }
    }
    if (std::ranges::count(survey.toolchains, "cuda", &Toolchain::driver) > 0) {
        return survey;  // each card has named its compiler, which for an old one is not the newest
    }
    try {
        survey.toolchains.push_back({"cuda", exec::cuda::compiler_name(), ""});
    } catch (const exec::Failure&) {
        return survey;  // without NVRTC, nothing says that a CUDA kernel in the cache is out of date
    }
    return survey;
}

}  // namespace opscope
