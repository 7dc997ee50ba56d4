#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "diagram/hierarchy.h"
#include "reports/profile_view.h"

// The time of one call as a tree, for a flame graph and for a table that unfolds.
namespace opscope {

enum class Grouping : std::uint8_t { Scope, Op, Line };

struct TimeRow {
    std::string label;   ///< printable
    std::string remark;  ///< printable: the code of a line, or the layer of a node
    double seconds = 0;  ///< the sum of its children's, if it has any
    std::int64_t nodes = 0;
    ElementId element = kNone;  ///< what it stands for; of repeats, the first
    std::uint32_t parent = kNone;
    std::vector<std::uint32_t> children;  ///< the slowest first
};

/// The first row is the whole call, and each row comes after its parent. The leaves are nodes, each without its inner
/// graph, and what a call holds besides nodes. By scope, repeats share a row.
using TimeTree = std::vector<TimeRow>;

TimeTree time_tree(const ProfileView& view, const Hierarchy& hierarchy, Grouping grouping);

}  // namespace opscope
