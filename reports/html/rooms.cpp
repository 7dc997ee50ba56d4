// A room as the script needs it to make space for the groups that are opened in it. See resources/page/spacing.js.
#include "base/text.h"
#include "reports/html/parts.h"
#include "reports/html/shapes.h"

namespace opscope::html {
namespace {

using layout::Role;

constexpr std::size_t kLongestEdgeName = 120;

void describe_box(Json& item, const Atlas& atlas, const Room& room, std::uint32_t index) {
    const Box& box = room.map.boxes[index];
    const layout::LevelNode& node = room.level.nodes[index];
    item["element"] = box.element;
    item["width"] = rounded(node.size.width);
    item["height"] = rounded(node.size.height);
    if (node.role == Role::Entry || node.role == Role::Exit) {
        item["role"] = node.role == Role::Entry ? "entry" : "exit";
        return;
    }
    item["role"] = box.is_element() ? "card" : "tag";
    if (node.role != Role::Cluster) {
        item["shapes"] = box_shapes(room, index);
    }
    if (box.is_element() && atlas.room_of[box.element] != kNone) {
        item["room"] = atlas.room_of[box.element];
    }
}

Json items_json(const Atlas& atlas, const Room& room) {
    const auto& [layers, placement] = room.plan;
    Json items = Json::array();
    for (std::uint32_t index = 0; index < layers.items.size(); ++index) {
        Json item{{"top", layers.items[index].top},
                  {"bottom", layers.items[index].bottom},
                  {"x", rounded(placement.x[index])},
                  {"left", rounded(placement.clearances[index].left)},
                  {"right", rounded(placement.clearances[index].right)},
                  {"block", placement.blocks[index]},
                  {"role", "segment"}};
        if (index < room.map.boxes.size()) {
            describe_box(item, atlas, room, index);
        }
        items.push_back(std::move(item));
    }
    return items;
}

Json links_json(const layout::Plan& plan) {
    Json links = Json::array();
    for (const layout::Link& link : plan.layers.links) {
        links.push_back({{"upper", link.upper},
                         {"lower", link.lower},
                         {"edge", link.edge},
                         {"isStraight", plan.placement.straight_above[link.lower] == links.size()}});
    }
    return links;
}

/// The whole type, which a label shortens or leaves out.
std::string edge_hint(const Hierarchy& hierarchy, const Edge& edge) {
    if (edge.connection == kNone) {
        return "";
    }
    const Value& value = hierarchy.value_of(hierarchy.connections[edge.connection]);
    const std::string name = value.name.empty() ? "" : shorten(printable(value.name), kLongestEdgeName) + ": ";
    const std::string others = edge.values > 1 ? ", and " + plural(edge.values - 1, "more value") : "";
    return name + printable(to_string(value.type)) + others;
}

Json edges_json(const Room& room) {
    Json edges = Json::array();
    for (std::uint32_t index = 0; index < room.map.edges.size(); ++index) {
        const Edge& edge = room.map.edges[index];
        Json described = edge_shapes(room, index);
        described.update({{"from", edge.from},
                          {"to", edge.to},
                          {"segment", index_json(room.plan.layers.segment_of[index])},
                          {"slot", rounded(room.plan.placement.slot_of[index].x)},
                          {"fromGates", room.passages[index].from_gates},
                          {"toGates", room.passages[index].to_gates},
                          {"hint", edge_hint(room.map.hierarchy(), edge)}});
        edges.push_back(std::move(described));
    }
    return edges;
}

/// In the first picture, a group inside a folded one is folded too.
bool starts_open(const Room& room, const Diagram& first) {
    const Hierarchy& hierarchy = first.hierarchy();
    for (ElementId id = room.group; id != kNone && room.frame.can_fold; id = hierarchy.elements[id].parent) {
        if (!first.view.is_open[id] && hierarchy.elements[id].group != GroupKind::Plate) {
            return false;
        }
    }
    return true;
}

}  // namespace

Json doors_json(const Atlas& atlas, const Diagram& first) {
    Json doors = Json::array();
    for (const Room& room : atlas.rooms) {
        doors.push_back({{"group", index_json(room.group)},
                         {"startsOpen", starts_open(room, first)},
                         {"canFold", room.frame.can_fold}});
    }
    return doors;
}

Json room_json(const Atlas& atlas, const Room& room) {
    Json described{{"layers", room.plan.layers.count},
                   {"items", items_json(atlas, room)},
                   {"links", links_json(room.plan)},
                   {"neighbours", room.plan.placement.neighbours},
                   {"edges", edges_json(room)}};
    if (room.group != kNone) {
        described["frame"] = frame_shapes(room);
    }
    return described;
}

}  // namespace opscope::html
