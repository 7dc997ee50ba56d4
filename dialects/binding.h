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
    /// What the node's first input is for, if it steers the node and feeds no inner input: "condition", "steps".
    std::string_view first_input;
    /// The same for any other such input.
    std::string_view other_inputs;
};

/// Never throws: for an op that is not defined, or attributes that make no sense, what cannot be told is kNone.
Binding bind(const Model& model, const Graph& graph, const Node& node, std::size_t body_index);

// Parts for the definitions of ops.

/// Appends `count` positions from `first` on.
void append_positions(std::vector<std::uint32_t>& positions, std::size_t first, std::size_t count);
/// The node's inputs from `first` on are the body's, and the body's outputs are the node's.
Binding bind_from(const Node& node, std::size_t first);
Binding bind_in_order(const Node& node, const Graph& body);
/// The first input chooses the body, and the others are its inputs.
Binding bind_branch(const Node& node, const Graph& body);

}  // namespace opscope
