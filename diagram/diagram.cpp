#include "diagram/diagram.h"

#include <algorithm>
#include <cmath>

#include "diagram/steps.h"

namespace opscope {
namespace {

Size size_of(const Box& box) {
    Size text;
    for (const TextLine& line : box.lines) {
        text = {std::max(text.width, text_width(line.text, line.font)), text.height + line.font.line_height()};
    }
    switch (box.shape) {
        case Shape::Value: return {std::max(text.width + 18, 34.0), text.height + 10};
        case Shape::Folded: return {std::max(text.width + 44, 96.0), text.height + 16};
        case Shape::Cluster: return {text.width + 16, text.height};
        case Shape::Stub:
        case Shape::Ellipsis: return {text.width + 14, text.height + 5};
        case Shape::Ellipse: break;
    }
    // Each line must fit at its own height.
    Size size{56, text.height * 1.2 + 9};
    double y = -text.height / 2;
    for (const TextLine& line : box.lines) {
        const double far = 2 * (std::max(-y, y + line.font.line_height()) - 1.5) / size.height;
        size.width = std::max(size.width, (text_width(line.text, line.font) + 8) / std::sqrt(1 - far * far));
        y += line.font.line_height();
    }
    return size;
}

}  // namespace

Diagram describe(std::shared_ptr<const Subject> subject, View view) {
    Diagram diagram{std::move(subject), std::move(view)};
    diagram.view.is_open.resize(diagram.hierarchy().elements.size());
    diagram_steps::select(diagram);
    if (diagram.view.stubs) {
        diagram_steps::cut_into_stubs(diagram);
    }
    diagram_steps::write_labels(diagram);
    diagram_steps::paint(diagram);
    return diagram;
}

LayoutGraph layout_graph(const Diagram& diagram) {
    LayoutGraph graph;
    graph.boxes.reserve(diagram.boxes.size());
    graph.edges.reserve(diagram.edges.size());
    for (const Box& box : diagram.boxes) {
        graph.boxes.push_back({size_of(box), box.parent, box.shape == Shape::Cluster, box.shape == Shape::Ellipse});
    }
    for (const Edge& edge : diagram.edges) {
        Size label;
        for (const std::string& line : edge.label) {
            label = {std::max(label.width, text_width(line, kEdgeFont)), label.height + kEdgeFont.line_height()};
        }
        const Connection& connection = diagram.hierarchy().connections[edge.connection];
        const bool is_numbered = connection.reader == diagram.boxes[edge.to].element;
        graph.edges.push_back({edge.from, edge.to, is_numbered ? connection.position : 0, label});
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
