#include "diagram/view.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace opscope {
namespace {

constexpr std::size_t kMostConsequences = 3;
constexpr std::size_t kMostHotNodes = 5;

std::vector<std::uint32_t> depths(const Hierarchy& hierarchy) {
    std::vector<std::uint32_t> depth;
    for (const Element& element : hierarchy.elements) {
        const ElementId parent = element.parent;
        depth.push_back(parent == kNone ? 0 : depth[parent] + (hierarchy.elements[parent].has_frame() ? 1 : 0));
    }
    return depth;
}

}  // namespace

std::string_view color_by_name(ColorBy by) {
    constexpr std::array<std::string_view, 10> kNames{"op",     "time", "memory",     "dtype", "device",
                                                      "change", "macs", "parameters", "range", "error"};
    return kNames[static_cast<std::size_t>(by)];
}

ColorBy natural_color(const Overlay& overlay) {
    if (overlay.changes) {
        return ColorBy::Change;
    }
    if (overlay.agreement) {
        return ColorBy::Error;
    }
    return overlay.profile ? ColorBy::Time : ColorBy::Op;
}

std::vector<bool> open_to_depth(const Hierarchy& hierarchy, std::int64_t depth) {
    std::vector<bool> is_open;
    for (const std::uint32_t own : depths(hierarchy)) {
        const Element& element = hierarchy.elements[is_open.size()];
        is_open.push_back(element.has_frame() ? own < depth : element.group != GroupKind::Family);
    }
    return is_open;
}

std::vector<bool> open_to_fit(const Hierarchy& hierarchy, std::size_t boxes) {
    std::vector<std::size_t> at_depth(1);
    for (const std::uint32_t depth : depths(hierarchy)) {
        at_depth.resize(std::max<std::size_t>(at_depth.size(), depth + 1));
        ++at_depth[depth];
    }
    std::partial_sum(at_depth.begin(), at_depth.end(), at_depth.begin());
    return open_to_depth(hierarchy, std::ranges::upper_bound(at_depth, boxes) - at_depth.begin() - 1);
}

void show_every_node(const Hierarchy& hierarchy, View& view) {
    view.is_open.assign(hierarchy.elements.size(), true);
    view.is_apart.clear();
    for (const Element& element : hierarchy.elements) {
        view.is_apart.push_back(element.host == kNone || element.kind == ElementKind::Op);
    }
}

void unfold(const Hierarchy& hierarchy, ElementId id, View& view) {
    if (id != kNone) {
        view.is_open[id] = true;
    }
    for (const ElementId child : hierarchy.members(id)) {
        const GroupKind kind = hierarchy.elements[child].group;
        if (kind == GroupKind::Stretch || kind == GroupKind::Wrapper || kind == GroupKind::Series) {
            unfold(hierarchy, child, view);
        }
    }
}

bool reveal(const Hierarchy& hierarchy, ElementId id, View& view) {
    view.is_open.resize(hierarchy.elements.size());
    view.is_apart.resize(hierarchy.elements.size());
    bool is_changed = false;
    const auto set = [&](std::vector<bool>& flags, ElementId at) {
        is_changed |= !flags[at];
        flags[at] = true;
    };
    if (hierarchy.elements[id].host != kNone) {
        set(view.is_apart, id);
        id = hierarchy.elements[id].host;
    }
    for (ElementId group = hierarchy.elements[id].parent; group != kNone; group = hierarchy.elements[group].parent) {
        set(view.is_open, group);
        // The first repeat is the one that is drawn for all.
        if (hierarchy.elements[group].group == GroupKind::Series && hierarchy.members(group).front() != id) {
            set(view.is_apart, id);
        }
        id = group;
    }
    return is_changed;
}

std::vector<ElementId> finding_elements(const Subject& subject) {
    std::vector<ElementId> found;
    for (const Finding& finding : subject.overlay().findings) {
        found.push_back(subject.hierarchy().find(finding.node));
        for (std::size_t at = 0; at < std::min(finding.affected.size(), kMostConsequences); ++at) {
            found.push_back(subject.hierarchy().find(finding.affected[at]));
        }
    }
    std::erase(found, kNone);
    return found;
}

std::vector<bool> finding_path(const Hierarchy& hierarchy, const Finding& finding) {
    std::vector<bool> is_on_path(hierarchy.elements.size());
    const ElementId first = hierarchy.find(finding.node);
    if (first == kNone) {
        return is_on_path;
    }
    const std::vector<bool> upstream = hierarchy.reach(first, false);
    for (ElementId id = 0; id < upstream.size() && !finding.subject.empty(); ++id) {
        const Value* value = upstream[id] ? hierarchy.value_of(id) : nullptr;
        if (value != nullptr && printable(value->name) == finding.subject) {
            const std::vector<bool> fed = hierarchy.reach(id, true);
            std::transform(fed.begin(), fed.end(), upstream.begin(), is_on_path.begin(), std::logical_and());
            break;
        }
    }
    for (const std::uint32_t connection : hierarchy.incoming[first]) {
        is_on_path[hierarchy.connections[connection].from] = true;
    }
    std::vector<ElementId> reached{first};
    for (const NodePath& path : finding.affected) {
        reached.push_back(hierarchy.find(path));
    }
    std::erase(reached, kNone);
    // Each reader is on the path too, and it runs on through the boxes of inner inputs and outputs.
    for (std::size_t at = 0; at < reached.size(); ++at) {
        is_on_path[reached[at]] = true;
        for (const std::uint32_t connection : hierarchy.outgoing[reached[at]]) {
            const ElementId next = hierarchy.connections[connection].to;
            if (!is_on_path[next] && hierarchy.node_of(next) == nullptr) {
                reached.push_back(next);
            }
            is_on_path[next] = true;
        }
    }
    return is_on_path;
}

std::vector<ElementId> hottest_elements(const Subject& subject) {
    const Hierarchy& hierarchy = subject.hierarchy();
    std::vector<ElementId> found;
    for (ElementId id = 0; id < hierarchy.elements.size(); ++id) {
        const auto is_timed = [&](ElementId child) { return subject.marks(child).is_timed; };
        if (subject.marks(id).seconds > 0 && std::ranges::none_of(hierarchy.children(id), is_timed)) {
            found.push_back(id);
        }
    }
    std::ranges::sort(found, {}, [&](ElementId id) { return std::pair(-subject.marks(id).seconds, id); });
    found.resize(std::min(found.size(), kMostHotNodes));
    return found;
}

std::vector<ElementId> changed_elements(const Subject& subject) {
    std::vector<ElementId> found;
    std::size_t followers = 0;
    for (ElementId id = 0; id < subject.hierarchy().elements.size(); ++id) {
        const Marks& marks = subject.marks(id);
        const bool tells_of_variables =
            !subject.overlay().variables.empty() && subject.hierarchy().style == Style::Cards;
        if (tells_of_variables && subject.hierarchy().variable_of(id) == nullptr) {
            continue;
        }
        const bool is_told_inside = marks.change != nullptr && marks.change->kind != ChangeKind::Added &&
                                    marks.change->kind != ChangeKind::Removed && marks.changes > 1;
        if (marks.change != nullptr && !is_told_inside &&
            (!marks.change->is_consequence || followers++ < kMostConsequences)) {
            found.push_back(id);
        }
    }
    return found;
}

}  // namespace opscope
