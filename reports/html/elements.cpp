// What the page knows of each element: its names, its place and its details.
#include <array>

#include "base/text.h"
#include "diagram/place.h"
#include "reports/details.h"
#include "reports/html/parts.h"

namespace opscope::html {
namespace {

Json cell_json(const std::vector<DetailText>& texts) {
    constexpr std::array<std::string_view, 4> kTones{"plain", "faint", "float64", "code"};
    Json cell = Json::array();
    for (const DetailText& text : texts) {
        if (text.text.empty()) {
            continue;
        }
        Json piece{{"text", text.text}, {"tone", kTones[static_cast<std::size_t>(text.tone)]}};
        if (text.element != kNone) {
            piece["element"] = text.element;
        }
        if (!text.url.empty()) {
            piece["url"] = text.url;
        }
        if (text.is_type) {
            piece["isType"] = true;
        }
        cell.push_back(std::move(piece));
    }
    return cell;
}

}  // namespace

Json elements_json(const Atlas& atlas, const Hierarchy& hierarchy) {
    Json elements = Json::array();
    for (ElementId id = 0; id < hierarchy.elements.size(); ++id) {
        const Element& element = hierarchy.elements[id];
        const std::vector<ElementId> named = named_groups_around(hierarchy, id);
        Json described{{"label", element_label(hierarchy, id)},
                       {"place", layer_path(hierarchy, id)},
                       {"parent", index_json(element.parent)},
                       {"namedParent", index_json(named.empty() ? kNone : named.back())},
                       {"host", index_json(element.host)},
                       {"drawnAs", index_json(atlas.drawn_as[id])},
                       {"isGroup", element.is_group}};
        if (element.kind == ElementKind::Op) {
            described["node"] = path_text(hierarchy.path_of(id));
        }
        elements.push_back(std::move(described));
    }
    return elements;
}

Json nodes_json(const Hierarchy& hierarchy) {
    Json nodes = Json::array();
    for (const Scope& scope : hierarchy.scopes) {
        for (NodeIndex index = 0; index < scope.graph().nodes.size(); ++index) {
            const NodePath path = scope.path(index);
            if (const ElementId element = hierarchy.find(path); element != kNone) {
                nodes.push_back(Json::array({path_text(path), printable(scope.node(index).name), element}));
            }
        }
    }
    return nodes;
}

Json details_json(const Subject& subject, ElementId id) {
    Details details = details_of(subject, id, Contents::Hidden);
    // The page has that in view at all times.
    std::erase_if(details.sections, [](const DetailSection& section) { return section.heading == "Comparison"; });
    Json sections = Json::array();
    for (const DetailSection& section : details.sections) {
        Json rows = Json::array();
        for (const DetailRow& row : section.rows) {
            rows.push_back(Json::array({cell_json(row.name), cell_json(row.value)}));
        }
        sections.push_back({{"heading", section.heading}, {"rows", std::move(rows)}});
    }
    return {{"title", details.title}, {"subtitle", details.subtitle}, {"sections", std::move(sections)}};
}

}  // namespace opscope::html
