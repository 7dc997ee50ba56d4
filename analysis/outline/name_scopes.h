#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/outline/dag.h"
#include "analysis/outline/scope_tree.h"
#include "graph/model.h"

namespace opscope::outline {

/// Vertices, grouped by their scopes.
struct NameScopes {
    struct Group {
        std::string title;
        std::uint32_t parent = kNone;  ///< an earlier group
        ScopeId scope = 0;
    };

    std::vector<Group> groups;
    std::vector<std::uint32_t> group_of;  ///< by vertex; kNone outside every group
    ScopeId common = 0;                   ///< the scope around all, which makes no group
    std::vector<Vertex> order;            ///< one in which they could be computed, with each group in one piece
};

/// Which part of a scope goes first, where a path leaves the scope and enters it again.
enum class Tear : std::uint8_t {
    AllThatIsReady,  ///< as DOT has it
    OnlyWhatIsRead,  ///< what the path needs, so that the rest stays together
};

/// Gives each vertex whose scope is kNone what its last source and its readers have in common.
void inherit_scopes(const ScopeTree& tree, const Dag& dag, std::vector<ScopeId>& scope_of);

/// Any of the groups can be folded without making a cycle: a scope that a path leaves and enters again
/// becomes several groups. No group holds just one vertex.
NameScopes group_by_scope(const ScopeTree& tree, const Dag& dag, const std::vector<ScopeId>& scope_of, Tear tear);

/// Every node of the graph, by the scope that the file gives it.
NameScopes group_by_name_scope(const Graph& graph);

}  // namespace opscope::outline
