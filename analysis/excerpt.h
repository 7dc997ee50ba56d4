#pragma once

#include <span>
#include <vector>

#include "graph/model.h"

// Parts of a model as models of their own. All indices are of the top level.
namespace opscope {

struct Excerpt {
    Model model;
    /// The values of the whole model that become its inputs, shared variables aside.
    std::vector<ValueId> inputs;
};

/// The nodes with those up to `radius` steps away, and the helpers that serve them, in order.
std::vector<NodeIndex> neighbourhood(const Model& model, std::span<const NodeIndex> nodes, std::int64_t radius);

/// The nodes, with the weights and constants that they read. Whatever else they read becomes an input with a name of
/// its own, and whatever the rest of the model reads of them becomes an output.
Excerpt cut_out(const Model& model, std::span<const NodeIndex> nodes);

/// A model with the same inputs, which computes only these values and returns them.
Model computing_only(const Model& model, std::span<const ValueId> values);

}  // namespace opscope
