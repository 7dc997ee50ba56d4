#pragma once

#include "base/file_limits.h"
#include "graph/model.h"

namespace opscope {

/// Checks what all other code takes for granted: indices are in range, nodes are in order, no graph
/// contains itself, and the limits hold. It does not check that a node suits its op. Throws InputError.
void validate(const Model& model, const Limits& limits = {});

/// Throws the InputError for a file that nests inner graphs deeper than the limit.
void check_nesting(std::int64_t depth, const Limits& limits);
/// The same for the number of nodes.
void check_node_count(std::int64_t count, const Limits& limits);

}  // namespace opscope
