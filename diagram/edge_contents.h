#pragma once

#include <vector>

#include "diagram/diagram.h"

namespace opscope {

/// What an edge stands for, in terms that outlast its diagram.
struct EdgeContents {
    ElementId from = kNone;
    ElementId to = kNone;
    /// One for each value that it carries; none between two variables.
    std::vector<std::uint32_t> connections;

    bool operator==(const EdgeContents&) const = default;
};

EdgeContents contents_of_edge(const Diagram& diagram, std::uint32_t edge);

/// Of its first value, or else of what that comes from. Not yet printable.
std::string edge_name(const Hierarchy& hierarchy, const EdgeContents& edge);

/// The edges that draw it: none if it is folded away, and two if it is cut into stubs.
std::vector<std::uint32_t> edges_showing(const Diagram& diagram, const EdgeContents& contents);

}  // namespace opscope
