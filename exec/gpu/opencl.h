#pragma once

#include <memory>

#include "exec/gpu/driver.h"

// The OpenCL driver, with CLBlast for matrix products. Both libraries are loaded when they are first needed.
namespace opscope::exec::opencl {

/// Of all platforms, GPUs first. Fails, with the reason, when there is none.
std::vector<DeviceInfo> devices();
std::unique_ptr<Driver> open(const DeviceInfo& device, int index);

}  // namespace opscope::exec::opencl
