#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/model.h"

namespace opscope {

/// The nodes of one graph, grouped by their name scopes.
struct NameScopes {
    struct Group {
        std::string title;
        std::uint32_t parent = kNone;  ///< an earlier group
    };

    std::vector<Group> groups;
    std::vector<std::uint32_t> group_of;  ///< by node; kNone outside every group
};

/// Any of the groups can be folded without making a cycle: a scope that a path leaves and enters again
/// becomes several groups. A node with no scope joins the one around it. No group holds just one node.
NameScopes group_by_name_scope(const Graph& graph);

}  // namespace opscope
