#pragma once

#include <unordered_map>

#include "analysis/outline/blocks.h"

namespace opscope::outline {

/// Says which nodes are alike. Names, the values of constants and the sizes of results do not count.
class NodeForms {
public:
    NodeForms(const Scope& scope, const Roles& roles) : scope_(scope), roles_(roles) {}

    /// The block of one main node, without a name.
    Block block_of(NodeIndex index);

private:
    std::uint64_t form_of(const Graph& graph, const Node& node);
    std::uint64_t form_of(GraphId body);

    const Scope& scope_;
    const Roles& roles_;
    std::unordered_map<GraphId, std::uint64_t> bodies_;
};

}  // namespace opscope::outline
