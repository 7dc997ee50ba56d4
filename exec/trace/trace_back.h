#pragma once

#include <optional>

#include "exec/run.h"

namespace opscope::exec {

/// Calls the graph on the CPU, and follows the first output that is not finite back to where that began. Absent if
/// all are finite. It keeps at most about `window_bytes` of intermediate arrays, and calls the graph again for each
/// such window that the trace goes through. Throws as `run` does.
std::optional<NonFinite> trace_back(const Model& model, const RunOptions& options,
                                    std::int64_t window_bytes = std::int64_t{512} << 20);

}  // namespace opscope::exec
