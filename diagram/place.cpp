#include "diagram/place.h"

#include <algorithm>

#include "base/text.h"
#include "diagram/contents.h"
#include "diagram/diagram.h"
#include "graph/statistical_model.h"

namespace opscope {

std::vector<ElementId> named_groups_around(const Hierarchy& hierarchy, ElementId id) {
    std::vector<ElementId> groups;
    for (ElementId at = hierarchy.elements[id].parent; at != kNone; at = hierarchy.elements[at].parent) {
        const Element& group = hierarchy.elements[at];
        const bool is_list = group.group == GroupKind::Series || group.group == GroupKind::Stretch ||
                             group.group == GroupKind::Family || group.group == GroupKind::Plate;
        if (group.kind == ElementKind::Op || (!group.title.empty() && !is_list)) {
            groups.push_back(at);
        }
    }
    std::ranges::reverse(groups);
    return groups;
}

std::string place_name(const Hierarchy& hierarchy, ElementId group) {
    const std::string& title = hierarchy.elements[group].title;
    return title.empty() ? printable(op_name(hierarchy, group)) : title;
}

std::string titled_label(const Hierarchy& hierarchy, ElementId id) {
    const std::string& module = hierarchy.elements[id].title;
    const bool has_module = hierarchy.node_of(id) != nullptr && !module.empty();
    return (has_module ? module + ": " : "") + element_label(hierarchy, id);
}

std::string own_name(const Hierarchy& hierarchy, ElementId id) {
    const Element& element = hierarchy.elements[id];
    if (const Node* node = hierarchy.node_of(id); node != nullptr && !node->name.empty()) {
        return node->name;
    }
    if (const Value* value = hierarchy.value_of(id); value != nullptr && !value->name.empty()) {
        return value->name;
    }
    if (element.group == GroupKind::Variable) {
        return hierarchy.variable_of(id)->name;
    }
    if (element.kind == ElementKind::Scope && !element.title.empty()) {
        const std::string outer = layer_path(hierarchy, id);
        return outer.empty() ? element.title : outer + "/" + element.title;
    }
    constexpr std::size_t kLongestLabel = 2000;
    return element_label(hierarchy, id, kLongestLabel);
}

std::string layer_path(const Hierarchy& hierarchy, ElementId id) {
    const ElementId card = hierarchy.elements[id].host != kNone ? hierarchy.elements[id].host : id;
    std::vector<ElementId> places = named_groups_around(hierarchy, card);
    if (hierarchy.elements[card].kind == ElementKind::Op && !hierarchy.elements[card].title.empty()) {
        places.push_back(card);
    }
    return join(places, "/", [&](ElementId place) { return place_name(hierarchy, place); });
}

}  // namespace opscope
