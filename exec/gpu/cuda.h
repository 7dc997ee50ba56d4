#pragma once

#include <memory>

#include "exec/core/shared_library.h"
#include "exec/gpu/driver.h"
#include "exec/gpu/toolkit.h"

// The CUDA driver. Each of its libraries is loaded when it is first needed.
namespace opscope::exec::cuda {

/// Fails, with the reason, when there is no usable device.
std::vector<DeviceInfo> devices();
std::unique_ptr<Driver> open(const DeviceInfo& device, int index);

// NVRTC needs no device, and no driver. `newest` is the newest toolkit that may be used, as in toolkit.h.

/// "NVRTC 13.0". Fails when it is not installed.
std::string compiler_name(int newest = kNewestToolkit);
/// The option that compiles for a compute capability such as 86: to a cubin, or to PTX for a device that is newer
/// than the compiler. Fails for a device that is too old.
std::string architecture_option(int capability, int newest = kNewestToolkit);
std::string compile(const std::string& source, const std::string& architecture_option, int newest = kNewestToolkit);
std::string_view prelude();

/// NVRTC or cuBLAS, such as "libcublas.so".
SharedLibrary toolkit_library(const std::string& what, const std::string& file, int newest);

/// A struct of a library's functions, which is made from `newest` when first asked for.
template <class Library>
const Library& loaded_once(int newest) {
    if (newest == kOldestToolkit) {
        static const Library kOlder(kOldestToolkit);
        return kOlder;
    }
    static const Library kAny(kNewestToolkit);
    return kAny;
}

}  // namespace opscope::exec::cuda
