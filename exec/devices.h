#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opscope {

/// What builds a device's kernels. Compiled kernels are kept apart by it.
struct Toolchain {
    std::string driver;        ///< "cuda" or "opencl"
    std::string compiler;      ///< with its version, such as "NVRTC 13.0"
    std::string architecture;  ///< such as "sm_90"; empty where only the compiler is known
};

struct DeviceInfo {
    std::string id;    ///< for --device, such as "cuda:0"
    std::string name;  ///< printable
    std::string type;  ///< "GPU", "CPU" or "accelerator"
    std::int64_t memory = 0;
    std::int64_t compute_units = 0;
    bool has_float64 = true;
    Toolchain toolchain;
};

struct DeviceSurvey {
    struct Absence {
        std::string driver;
        std::string reason;
    };

    /// The host first.
    std::vector<DeviceInfo> devices;
    /// Why a driver has no device.
    std::vector<Absence> absences;
    /// Those that are installed, whether or not they have a device.
    std::vector<Toolchain> toolchains;
};

/// Loads each driver and asks it. Never throws for one that is missing.
DeviceSurvey survey_devices();

}  // namespace opscope
