#pragma once

#include <memory>

#include "exec/core/shared_library.h"
#include "exec/gpu/driver.h"

// The CUDA driver. Each of its libraries is loaded when it is first needed.
namespace opscope::exec::cuda {

/// Fails, with the reason, when there is no usable device.
std::vector<DeviceInfo> devices();
std::unique_ptr<Driver> open(const DeviceInfo& device, int index);

// NVRTC needs no device, and no driver.

/// "NVRTC 13.0". Fails when it is not installed.
std::string compiler_name();
/// The option that compiles for a compute capability such as 86: to a cubin, or to PTX for a device that is newer
/// than the compiler. Fails for a device that is too old.
std::string architecture_option(int capability);
std::string compile(const std::string& source, const std::string& architecture_option);
std::string_view prelude();

/// NVRTC or cuBLAS, such as "libcublas.so", from the loader's path or else the toolkit's folder.
SharedLibrary toolkit_library(const std::string& what, const std::string& file);

}  // namespace opscope::exec::cuda
