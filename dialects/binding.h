#pragma once

#include <vector>

#include "graph/model.h"

namespace opscope {

/// How values cross the edge of a body. All entries are positions, or kNone.
struct Binding {
    /// For each inner input, the node's input that feeds it. A loop counter has none.
    std::vector<std::uint32_t> input_from;
    /// For each inner output, the node's output that it becomes. A loop condition has none.
    std::vector<std::uint32_t> output_to;
};

/// Never throws: where the attributes make no sense, what cannot be told is kNone.
Binding bind(const Model& model, const Node& node, std::size_t body_index);

}  // namespace opscope
