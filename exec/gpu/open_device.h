#pragma once

#include <memory>

#include "exec/core/accelerator.h"
#include "exec/run.h"

namespace opscope::exec {

/// The device that the options name; null for "cpu". Throws InputError for a name that is no device's,
/// and RunError for a device that is absent.
std::unique_ptr<Accelerator> open_device(const RunOptions& options);

}  // namespace opscope::exec
