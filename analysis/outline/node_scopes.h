#pragma once

#include "analysis/outline/roles.h"
#include "analysis/outline/scope_tree.h"

namespace opscope::outline {

/// A scope for each main node of one graph.
struct NodeScopes {
    ScopeTree tree;
    std::vector<ScopeId> of_vertex;
    /// Whether the scopes are the file's own, and not source functions or the halves of a training step.
    bool are_recorded = false;
};

/// Takes the file's name scopes. Without any, it takes the forward and backward halves and the source functions.
NodeScopes find_node_scopes(const Scope& scope, const Roles& roles);

}  // namespace opscope::outline
