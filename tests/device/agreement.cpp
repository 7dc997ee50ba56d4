// Every primitive gives the same on a device as on the CPU. Usage: device_agreement cuda|opencl[:N] [CASE...]
#include "exec/gpu/gpu_backend.h"
#include "exec/gpu/open_device.h"
#include "tests/device/cases.h"
#include "tests/device/host.h"

using namespace opscope;
using namespace opscope::exec;
using namespace opscope::exec::testing;

namespace {

std::string missed_bad_index(Host& host, Accelerator& device) {
    Rig rig(host.backend, &device);
    const std::array indices{rig.of(DType::Int64, {0, 7, 1})};
    device.current_step = 42;
    device.gather(rig.make(DType::Float32, {3}), rig.random(DType::Float32, {5}), indices);
    try {
        device.finish();
    } catch (const DeferredFailure& failure) {
        const bool right =
            failure.step == 42 && std::string(failure.what()) == "index 7 is out of range for an axis of size 5";
        return right ? "" : failure.what();
    }
    return "nothing was reported";
}

int compare(std::unique_ptr<Driver> driver, const std::vector<std::string>& chosen) {
    const bool has_float64 = driver->info().has_float64;
    Host host;
    GpuBackend device(std::move(driver), kNoLimit);
    fmt::print("{}\n", device.name());
    int failures = 0;
    const auto report = [&](const std::string& name, const std::string& problem) {
        fmt::print("{} {} {}\n", problem.empty() ? "PASS" : "FAIL", name, problem);
        std::fflush(stdout);
        failures += problem.empty() ? 0 : 1;
    };
    for (const Case& test : device_cases()) {
        const bool is_chosen = chosen.empty() || std::ranges::count(chosen, test.name) > 0;
        if (is_chosen && (has_float64 || !test.name.starts_with("float64"))) {
            report(test.name, difference(test, host.backend, device));
        }
    }
    report("an index out of range", missed_bad_index(host, device));
    return failures == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
    bool opened = false;
    try {
        std::unique_ptr<Driver> driver = open_driver(argc > 1 ? argv[1] : "cuda");
        opened = true;
        return compare(std::move(driver), {argv + std::min(argc, 2), argv + argc});
    } catch (const std::exception& error) {
        std::printf("%s %s\n", opened ? "FAIL" : "SKIP", error.what());
        return opened ? 1 : kSkipped;
    }
}
