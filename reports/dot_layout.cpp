#include "reports/dot_layout.h"

#include <chrono>

#include <fmt/core.h>
#include <graphviz/cgraph.h>

#include "base/buckets.h"
#include "base/process.h"
#include "base/text.h"
#include "formats/cgraph_lock.h"

namespace opscope {
namespace {

/// Graphviz is told only sizes, so no text from the user's file reaches it.
std::string blank_label(Size size) {
    return fmt::format(
        R"(<<table border="0" fixedsize="true" width="{:.0f}" height="{:.0f}"><tr><td></td></tr></table>>)",
        size.width + 8, std::max(size.height, 10.0));
}

void describe_boxes(const LayoutGraph& graph, const Buckets& children, std::uint32_t parent, std::string& text) {
    for (const std::uint32_t index : children[parent + 1]) {
        const LayoutBox& box = graph.boxes[index];
        if (box.is_cluster) {
            text += fmt::format("subgraph cluster{} {{ labeljust=l; label={};\n", index, blank_label(box.size));
            describe_boxes(graph, children, index, text);
            text += children[index + 1].empty() ? fmt::format("filler{} }}\n", index) : "}\n";
        } else {
            text += fmt::format("n{} [shape={} width={:.3f} height={:.3f}]\n", index, box.is_round ? "ellipse" : "box",
                                box.size.width / kPointsPerInch, box.size.height / kPointsPerInch);
        }
    }
}

std::string describe_graph(const LayoutGraph& graph) {
    std::string text = "digraph { ranksep=0.3; node [fixedsize=true label=\"\"]; edge [arrowsize=0.7]\n";
    const Buckets children(graph.boxes.size() + 1, graph.boxes.size(),
                           [&](std::uint32_t box) { return graph.boxes[box].parent + 1; });
    describe_boxes(graph, children, kNone, text);
    for (std::size_t index = 0; index < graph.edges.size(); ++index) {
        const LayoutEdge& edge = graph.edges[index];
        text += fmt::format("n{} -> n{} [id={}{}]\n", edge.from, edge.to, index,
                            edge.label.width > 0 ? " label=" + blank_label(edge.label) : "");
    }
    return text + "}\n";
}

std::string run_dot(const std::string& text, const Progress& progress, double seconds) {
    const auto start = std::chrono::steady_clock::now();
    const auto while_waiting = [&] {
        progress.report("Waiting for Graphviz");
        if (std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() > seconds) {
            throw InputError(fmt::format(
                "Graphviz did not finish in {} s; use the default layout, or raise --layout-timeout", seconds));
        }
    };
    ProcessResult result = run_process({"dot", "-q", "-Tdot"}, text, while_waiting);
    if (result.exit_code == ProcessResult::kNotStarted) {
        throw InputError("Graphviz's `dot` is not installed; install it, or use the default layout");
    }
    if (result.exit_code != 0) {
        throw InputError("Graphviz could not lay this graph out; use the default layout");
    }
    return std::move(result.output);
}

/// Reads the positions out of what `dot` wrote.
class Reader {
public:
    Reader(const LayoutGraph& graph, Agraph_t* root) : graph_(graph), root_(root) {}

    Layout run() {
        const Point far = points(root_, "bb", 2)[1];
        layout_.size = {far.x, -far.y};
        layout_.titles.resize(graph_.boxes.size());
        layout_.routes.resize(graph_.edges.size());
        std::vector<Agraph_t*> clusters(graph_.boxes.size());
        for (std::uint32_t index = 0; index < graph_.boxes.size(); ++index) {
            const LayoutBox& box = graph_.boxes[index];
            if (box.is_cluster) {
                clusters[index] = agsubg(box.parent == kNone ? root_ : clusters[box.parent],
                                         fmt::format("cluster{}", index).data(), 0);
                const std::vector<Point> ends = points(clusters[index], "bb", 2);
                layout_.boxes.push_back({ends[0].x, ends[1].y, ends[1].x - ends[0].x, ends[0].y - ends[1].y});
                layout_.titles[index] = layout_.boxes.back().corner() + Point{9, 6};
            } else {
                Agnode_t* node = agnode(root_, fmt::format("n{}", index).data(), 0);
                layout_.boxes.push_back(Rect::around(points(node, "pos", 1)[0], box.size));
                for (Agedge_t* edge = agfstout(root_, node); edge != nullptr; edge = agnxtout(root_, edge)) {
                    read_route(edge);
                }
            }
        }
        return std::move(layout_);
    }

private:
    static std::string_view attribute(void* object, std::string name) {
        const char* text = object != nullptr ? agget(object, name.data()) : nullptr;
        return text != nullptr ? text : "";
    }

    std::vector<Point> points(void* object, const std::string& name, std::size_t fewest) const {
        const std::string text = replace_all(replace_all(attribute(object, name), "e,", ""), " ", ",");
        const std::vector<std::string_view> numbers = split(text, ',');
        std::vector<Point> found;
        for (std::size_t at = 0; at + 1 < numbers.size(); at += 2) {
            found.push_back(
                {parse_real(numbers[at]).value_or(0), layout_.size.height - parse_real(numbers[at + 1]).value_or(0)});
        }
        if (found.size() < fewest) {
            throw InputError("Graphviz left part of this graph out; use the default layout");
        }
        return found;
    }

    void read_route(Agedge_t* edge) {
        const auto index = static_cast<std::size_t>(parse_integer(attribute(edge, "id")).value_or(-1));
        Route& route = layout_.routes.at(index);
        route.points = points(edge, "pos", 5);
        route.tip = route.points.front();
        route.points.erase(route.points.begin());
        if (graph_.edges[index].label.width > 0) {
            route.label = Rect::around(points(edge, "lp", 1)[0], graph_.edges[index].label);
        }
    }

    const LayoutGraph& graph_;
    Agraph_t* root_;
    Layout layout_;
};

}  // namespace

Layout lay_out_with_dot(const LayoutGraph& graph, const Progress& progress, double seconds) {
    const std::string output = run_dot(describe_graph(graph), progress, seconds);
    const auto lock = lock_cgraph();
    agseterr(AGMAX);
    const std::unique_ptr<Agraph_t, decltype(&agclose)> root(agmemread(output.c_str()), agclose);
    return Reader(graph, root.get()).run();
}

}  // namespace opscope
