#include "graph/node_path.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"

namespace opscope {

std::string path_text(const NodePath& path) {
    return join(path, "/", [](std::uint32_t number) { return std::to_string(number); });
}

std::optional<NodePath> parse_node_path(std::string_view text) {
    NodePath path;
    for (const std::string_view part : split(text, '/')) {
        const auto number = parse_integer(part);
        if (!number || *number < 0 || *number > UINT32_MAX) {
            return std::nullopt;
        }
        path.push_back(static_cast<std::uint32_t>(*number));
    }
    return path;
}

NodePath child_path(NodePath path, std::uint32_t number) {
    path.push_back(number);
    return path;
}

NodePath parent_path(NodePath path) {
    if (!path.empty()) {
        path.pop_back();
    }
    return path;
}

bool is_within(const NodePath& path, const NodePath& outer) {
    return path.size() >= outer.size() && std::equal(outer.begin(), outer.end(), path.begin());
}

std::size_t NodePathHash::operator()(const NodePath& path) const {
    Hash hash;
    for (const std::uint32_t number : path) {
        hash.add(number);
    }
    return hash.value();
}

}  // namespace opscope
