#include "diagram/edge_contents.h"

#include <set>

#include "diagram/operands.h"
#include "diagram/place.h"

namespace opscope {

EdgeContents contents_of_edge(const Diagram& diagram, std::uint32_t index) {
    const Hierarchy& hierarchy = diagram.hierarchy();
    const Edge& edge = diagram.edges[index];
    EdgeContents contents{diagram.boxes[edge.from].element, diagram.boxes[edge.to].element};
    if (edge.connection == kNone) {
        return contents;
    }
    std::set<std::pair<ElementId, std::uint32_t>> carried;
    const auto add = [&](std::uint32_t connection) {
        const Connection& start = past_helpers(diagram, hierarchy.connections[connection]);
        if (carried.emplace(diagram.stand_in[start.from], hierarchy.value_of(start).output_index).second) {
            contents.connections.push_back(connection);
        }
    };
    add(edge.connection);
    for (std::uint32_t other = 0; other < hierarchy.connections.size() && carried.size() < edge.values; ++other) {
        const Connection& connection = hierarchy.connections[other];
        const ElementId source = past_helpers(diagram, connection).from;
        if (diagram.box_of[connection.to] == diagram.box_of[contents.to] && !is_held(diagram, source) &&
            diagram.box_of[source] == diagram.box_of[contents.from]) {
            add(other);
        }
    }
    return contents;
}

std::string edge_name(const Hierarchy& hierarchy, const EdgeContents& edge) {
    if (edge.connections.empty()) {
        return own_name(hierarchy, edge.from);
    }
    const Connection& first = hierarchy.connections[edge.connections.front()];
    const std::string& name = hierarchy.value_of(first).name;
    return name.empty() ? own_name(hierarchy, first.from) : name;
}

std::vector<std::uint32_t> edges_showing(const Diagram& diagram, const EdgeContents& contents) {
    const std::uint32_t connection = contents.connections.empty() ? kNone : contents.connections.front();
    std::vector<std::uint32_t> found;
    for (std::uint32_t index = 0; index < diagram.edges.size(); ++index) {
        const Edge& edge = diagram.edges[index];
        const bool has_same_ends =
            diagram.boxes[edge.from].element == contents.from && diagram.boxes[edge.to].element == contents.to;
        if (edge.connection == connection && (connection != kNone || has_same_ends)) {
            found.push_back(index);
        }
    }
    return found;
}

}  // namespace opscope
