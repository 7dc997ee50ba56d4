#pragma once

#include <memory>

#include "exec/gpu/driver.h"

namespace opscope::exec {

/// The driver for a name such as "cuda" or "opencl:1". Throws InputError for a name that is no device's,
/// and RunError for a device that is absent.
std::unique_ptr<Driver> open_driver(const std::string& name);

}  // namespace opscope::exec
