#pragma once

#include <cstdint>
#include <string>

#include "graph/scope.h"

namespace opscope {

struct TreeOptions {
    /// Levels of inputs to show; negative for all.
    std::int64_t depth = -1;
    /// Whether the inner graphs of the nodes shown follow the tree.
    bool inner_graphs = true;
    std::string indent;
};

/// The graph as indented text, from its outputs back to its inputs. A node is expanded once.
std::string graph_tree(const Model& model, const TreeOptions& options = {});

/// The same for what feeds one node, within the graph that it lies in.
std::string node_tree(const NodeRef& node, const TreeOptions& options = {});

/// Every node with its id, inputs and outputs; or with `only`, that node and what feeds it.
std::string graph_json(const Model& model, const NodeRef* only = nullptr);

}  // namespace opscope
