#include "diagram/place.h"

#include <algorithm>

#include "base/text.h"
#include "diagram/contents.h"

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

std::string layer_path(const Hierarchy& hierarchy, ElementId id) {
    const ElementId card = hierarchy.elements[id].host != kNone ? hierarchy.elements[id].host : id;
    std::vector<ElementId> places = named_groups_around(hierarchy, card);
    if (hierarchy.elements[card].kind == ElementKind::Op && !hierarchy.elements[card].title.empty()) {
        places.push_back(card);
    }
    return join(places, "/", [&](ElementId place) { return place_name(hierarchy, place); });
}

}  // namespace opscope
