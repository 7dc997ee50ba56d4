#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/unpack_budget.h"

namespace opscope::dumps {

struct DotEdge {
    std::uint32_t tail = 0;
    std::string label;
    std::string colour;
};

struct DotNode {
    std::string id;
    std::string cluster;  ///< "/cluster_n1/cluster_n18"; empty at the top level
    std::map<std::string, std::string, std::less<>> attributes;
    std::vector<DotEdge> in_edges;

    std::string_view operator[](std::string_view name) const {
        const auto found = attributes.find(name);
        return found == attributes.end() ? std::string_view() : found->second;
    }
};

/// Parses with cgraph. d3viz's ids are unique only within a cluster (n1 and 1 make n11, as does the eleventh node),
/// so here a node belongs to the cluster that mentions it. Throws InputError.
std::vector<DotNode> parse_dot(std::string_view text, const Limits& limits, UnpackBudget& budget);

}  // namespace opscope::dumps
