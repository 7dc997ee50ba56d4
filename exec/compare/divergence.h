#pragma once

#include <optional>
#include <span>
#include <vector>

#include "exec/compare/stretch.h"
#include "graph/agreement.h"

namespace opscope::exec {

/// The pairs of floats, and any others that differ, in the order of computing.
std::vector<PartnerError> partner_errors(const Stretches& stretches);

/// The earliest jump of the error that matters to `outputs`, which are the first run's slots of those that differ.
/// Absent if no paired value on the way to them has an error.
std::optional<Divergence> first_divergence(const Stretches& stretches, std::span<const Flow::SlotId> outputs,
                                           double tolerance);

}  // namespace opscope::exec
