#include "diagram/diagram.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "diagram/badges.h"
#include "diagram/contents.h"
#include "diagram/steps.h"
#include "dialects/label.h"

namespace opscope {
namespace {

double title_width(const Box& box) {
    return (box.lines.empty() ? 0 : text_width(box.lines.front().text, box.lines.front().font)) + tally_width(box);
}

Size size_of(const Box& box, bool has_cards) {
    Size text = text_size(box);
    text.width += badge_room(box);
    const double title = title_width(box) + badge_room(box);
    if (has_cards && box.shape == Shape::Folded) {
        return {std::max({text.width + 16, title + 44, 80.0}), text.height + 9};
    }
    switch (box.shape) {
        case Shape::Card: return {std::max(text.width + 16, title + 20), text.height + 7};
        case Shape::Value: return {std::max(text.width + 18, 34.0), text.height + 10};
        case Shape::Folded: return {std::max(text.width + 44, 96.0), text.height + 16};
        case Shape::Cluster: return {text.width + kTitleIndent, text.height};
        case Shape::Stub:
        case Shape::Ellipsis: return {text.width + 14, text.height + 5};
        case Shape::Ellipse: break;
    }
    // Each line must fit at its own height.
    Size size{56, text.height * 1.2 + 9};
    double y = -text.height / 2;
    for (const TextLine& line : box.lines) {
        const double far = 2 * (std::max(-y, y + line.font.line_height()) - 1.5) / size.height;
        const double width = text_width(line.text, line.font) + badge_room(box) + 8;
        size.width = std::max(size.width, width / std::sqrt(1 - far * far));
        y += line.font.line_height();
    }
    return size;
}

}  // namespace

Size text_size(const Box& box) {
    Size size{title_width(box), 0};
    for (const TextLine& line : box.lines) {
        size = {std::max(size.width, text_width(line.text, line.font)), size.height + line.font.line_height()};
    }
    return size;
}

Diagram choose_boxes(std::shared_ptr<const Subject> subject, View view) {
    Diagram diagram{std::move(subject), std::move(view)};
    diagram.view.is_open.resize(diagram.hierarchy().elements.size());
    diagram.view.is_apart.resize(diagram.hierarchy().elements.size());
    diagram_steps::find_stand_ins(diagram);
    diagram_steps::select(diagram);
    return diagram;
}

Diagram describe(Diagram diagram) {
    if (diagram.view.stubs) {
        diagram_steps::cut_into_stubs(diagram);
    }
    if (diagram.has_cards()) {
        diagram_steps::write_cards(diagram);
        diagram_steps::write_short_edge_labels(diagram);
    } else {
        diagram_steps::write_classic_labels(diagram);
    }
    diagram_steps::paint(diagram);
    add_badges(diagram);
    return diagram;
}

std::string element_label(const Hierarchy& hierarchy, ElementId id, std::size_t most) {
    if (const Node* node = hierarchy.node_of(id)) {
        return op_label(hierarchy.model(), hierarchy.graph_of(id), *node, most);
    }
    const bool has_cards = hierarchy.style == Style::Cards;
    return shorten(
        has_cards && hierarchy.elements[id].is_group ? group_title(hierarchy, id) : hierarchy.elements[id].title, most);
}

LayoutGraph layout_graph(const Diagram& diagram) {
    LayoutGraph graph{.widest = diagram.has_cards() ? kPage.width - 2 * kSheetMargin - 1 : 0};
    graph.boxes.reserve(diagram.boxes.size());
    graph.edges.reserve(diagram.edges.size());
    for (const Box& box : diagram.boxes) {
        graph.boxes.push_back(
            {size_of(box, diagram.has_cards()), box.parent, box.shape == Shape::Cluster, box.shape == Shape::Ellipse});
    }
    for (const Edge& edge : diagram.edges) {
        Size label;
        for (const std::string& line : edge.label) {
            const Font font = diagram.edge_font();
            label = {std::max(label.width, text_width(line, font)), label.height + font.line_height()};
        }
        const Connection* connection =
            edge.connection != kNone ? &diagram.hierarchy().connections[edge.connection] : nullptr;
        const bool is_numbered = connection != nullptr && connection->reader == diagram.boxes[edge.to].element;
        graph.edges.push_back({edge.from, edge.to, is_numbered ? connection->position : 0, label});
    }
    return graph;
}

Diagram make_diagram(std::shared_ptr<const Subject> subject, View view, const Progress& progress,
                     const LayoutEngine& engine) {
    progress.report("Laying out");
    Diagram diagram = describe(std::move(subject), std::move(view));
    diagram.layout = engine(layout_graph(diagram), progress);
    return diagram;
}

}  // namespace opscope
