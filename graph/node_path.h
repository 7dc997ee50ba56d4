#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// A node's id: {7, 2} is "7/2", node 2 inside node 7. Where a node has several bodies (the branches
/// of an If), the numbers run on from one body to the next. The empty path is the top-level graph.
using NodePath = std::vector<std::uint32_t>;

std::string path_text(const NodePath& path);
std::optional<NodePath> parse_node_path(std::string_view text);

NodePath child_path(NodePath path, std::uint32_t number);
NodePath parent_path(NodePath path);
/// Whether `path` is `outer` or lies inside it.
bool is_within(const NodePath& path, const NodePath& outer);

struct NodePathHash {
    std::size_t operator()(const NodePath& path) const;
};

}  // namespace opscope
