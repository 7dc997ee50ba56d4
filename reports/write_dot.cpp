#include "reports/write_dot.h"

#include <array>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>
#include <graphviz/cgraph.h>

#include "base/text.h"
#include "diagram/drawing.h"
#include "diagram/sheet.h"
#include "formats/cgraph_lock.h"
#include "reports/write_svg.h"

namespace opscope {
namespace {

constexpr std::size_t kMostEdgesForGraphviz = 300;
/// Graphviz cannot read back a string of about 16,000 bytes.
constexpr std::size_t kLongestText = 3000;
constexpr std::size_t kMostRoutePoints = 400;

/// Graphviz reads backslash escapes and XML entities in a label.
std::string literal(std::string_view text) {
    return replace_all(replace_all(text, "\\", "\\\\"), "&", "&amp;");
}

std::string python_text(std::string_view text) {
    return "'" + replace_all(replace_all(shorten(printable(text), 400), "\\", "\\\\"), "'", "\\x27") + "'";
}

std::string label_of(const Box& box) {
    const std::string text = join(box.lines, "\\n", [](const TextLine& line) { return literal(line.text); });
    return text + (box.badge.empty() ? "" : "\\nfinding " + box.badge);
}

void set(void* object, std::string name, std::string value) {
    std::string none;
    agsafeset(object, name.data(), value.data(), none.data());
}

class DotWriter {
public:
    explicit DotWriter(const Diagram& diagram)
        : diagram_(diagram),
          hierarchy_(diagram.hierarchy()),
          theme_(diagram.theme()),
          keeps_positions_(diagram.edges.size() > kMostEdgesForGraphviz),
          root_(agopen(std::string("G").data(), Agdirected, nullptr), agclose),
          clusters_(diagram.boxes.size()),
          nodes_(diagram.boxes.size()) {}

    std::string run() {
        set_defaults();
        for (std::uint32_t box = 0; box < diagram_.boxes.size(); ++box) {
            add_box(box);
        }
        for (std::uint32_t edge = 0; edge < diagram_.edges.size(); ++edge) {
            add_edge(edge);
        }
        add_legend();
        char* bytes = nullptr;
        std::size_t size = 0;
        std::FILE* stream = ::open_memstream(&bytes, &size);
        if (stream == nullptr) {
            throw std::bad_alloc();
        }
        agwrite(root_.get(), stream);
        std::fclose(stream);
        const std::unique_ptr<char, decltype(&std::free)> owner(bytes, std::free);
        return {bytes, size};
    }

private:
    void set_default(int kind, std::string name, std::string value) {
        agattr(root_.get(), kind, name.data(), value.data());
    }

    void set_defaults() {
        for (const int kind : {AGRAPH, AGNODE, AGEDGE}) {
            set_default(kind, "fontname", std::string(kFontFamily));
            set_default(kind, "fontsize", kind == AGEDGE ? "9" : "10");
            set_default(kind, "fontcolor", (kind == AGEDGE ? theme_.faint_ink : theme_.ink).hex());
        }
        set_default(AGRAPH, "bgcolor", theme_.paper.hex());
        set_default(AGEDGE, "arrowsize", "0.7");
        set_default(AGNODE, "height", "0.3");
        if (keeps_positions_) {
            const Size size = diagram_.layout.size;
            set_default(AGRAPH, "layout", "nop2");
            set_default(AGRAPH, "bb", bounds({0, 0, size.width, size.height}));
            set_default(AGNODE, "fixedsize", "shape");
        }
    }

    /// In Graphviz, y grows upward.
    std::string place(Point point) const {
        return fmt::format("{:.1f},{:.1f}", point.x, diagram_.layout.size.height - point.y);
    }
    std::string bounds(const Rect& rect) const {
        return place({rect.x, rect.bottom()}) + "," + place({rect.right(), rect.y});
    }
    static std::string name_of(std::uint32_t box) { return "n" + std::to_string(box + 1); }

    void add_box(std::uint32_t index) {
        const Box& box = diagram_.boxes[index];
        Agraph_t* home = box.parent == kNone ? root_.get() : clusters_[box.parent];
        Rect rect = diagram_.layout.boxes[index];
        if (box.shape == Shape::Cluster) {
            home = agsubg(home, ("cluster_" + name_of(index)).data(), 1);
            clusters_[index] = home;
            set(home, "style", "filled,rounded");
            set(home, "fillcolor", box.paint.fill.hex());
            set(home, "color", box.paint.stroke.hex());
            if (keeps_positions_) {
                set(home, "bb", bounds(rect));
            }
            if (hierarchy_.node_of(box.element) == nullptr && !keeps_positions_) {
                set(home, "label", label_of(box));
                return;
            }
            set(home, "label", "");
            const Point title = diagram_.layout.titles[index];
            rect = {title.x, title.y, text_width(box.lines[0].text, box.lines[0].font), 12.0 * std::ssize(box.lines)};
        }
        Agnode_t* node = agnode(home, name_of(index).data(), 1);
        nodes_[index] = node;
        set(node, "label", label_of(box));
        set_look(node, box);
        if (keeps_positions_) {
            set(node, "pos", place(rect.centre()));
            set(node, "width", fmt::format("{:.2f}", rect.width / kPointsPerInch));
            set(node, "height", fmt::format("{:.2f}", rect.height / kPointsPerInch));
        }
        if (box.is_element()) {
            set_meaning(node, index);
        }
    }

    static void set_look(Agnode_t* node, const Box& box) {
        if (box.shape == Shape::Cluster) {
            set(node, "shape", "plaintext");
            return;
        }
        set(node, "shape", box.shape == Shape::Ellipse ? "ellipse" : "box");
        const bool is_rounded = box.shape != Shape::Ellipse && box.shape != Shape::Value;
        set(node, "style", fmt::format("filled{}{}", is_rounded ? ",rounded" : "", box.is_dashed ? ",dashed" : ""));
        set(node, "fillcolor", box.paint.fill.hex());
        set(node, "fontcolor", box.paint.ink.hex());
        set(node, "color", (box.badge.empty() ? box.paint.stroke : box.badge_color).hex());
        set(node, "penwidth", box.badge.empty() ? "1" : "2.5");
    }

    void set_meaning(Agnode_t* node, std::uint32_t index) {
        constexpr std::array kTypes{"apply", "input", "shared_input", "constant_input", "output", "unused", "scope"};
        const ElementId id = diagram_.boxes[index].element;
        set(node, "node_type", kTypes[static_cast<std::size_t>(hierarchy_.elements[id].kind)]);
        if (const Value* value = hierarchy_.value_of(id)) {
            set(node, "dtype", literal(shorten(printable(to_string(value->type)), 400)));
        }
        if (const Frame* frame = hierarchy_.source_of(id)) {
            set(node, "tag",
                fmt::format("[{}, {}, {}, {}]", python_text(frame->file), frame->line, python_text(frame->function),
                            python_text(frame->text)));
        }
        if (const Node* op = hierarchy_.node_of(id)) {
            set(node, "apply_op", literal(shorten(printable(op->op), 400)));
            set(node, "node_id", path_text(hierarchy_.path_of(id)));
            if (const NodeProfile* profile = diagram_.subject->marks(id).profile) {
                const Profile& whole = *diagram_.subject->overlay().profile;
                set(node, "profile",
                    fmt::format("[{}, {}]", profile->seconds,
                                whole.seconds_per_call * static_cast<double>(whole.calls)));
            }
            if (diagram_.boxes[index].shape == Shape::Cluster) {
                set(node, "subg", "cluster_" + name_of(index));
                set(node, "subg_map_inputs", crossings_of(id, true));
                set(node, "subg_map_outputs", crossings_of(id, false));
            }
        }
    }

    /// The [from, to] pairs of the connections that enter, or leave, an Op's cluster.
    std::string crossings_of(ElementId op, bool inward) const {
        std::string pairs;
        for (const ElementId id : hierarchy_.subtree(op)) {
            for (const std::uint32_t index : inward ? hierarchy_.incoming[id] : hierarchy_.outgoing[id]) {
                const Connection& connection = hierarchy_.connections[index];
                const bool is_result = connection.scope == hierarchy_.elements[op].scope &&
                                       hierarchy_.elements[connection.to].parent != op;
                const std::uint32_t from = diagram_.box_of[connection.from];
                const std::uint32_t to = diagram_.box_of[connection.to];
                if ((inward ? connection.reader == op : is_result) && from != kNone && to != kNone &&
                    pairs.size() < 4 * kLongestText) {
                    pairs += fmt::format("{}['{}', '{}']", pairs.empty() ? "" : ", ", name_of(from), name_of(to));
                }
            }
        }
        return "[" + pairs + "]";
    }

    void add_edge(std::uint32_t index) {
        const Edge& edge = diagram_.edges[index];
        const Route& route = diagram_.layout.routes[index];
        Agedge_t* made = agedge(root_.get(), nodes_[edge.from], nodes_[edge.to], nullptr, 1);
        const bool shows_float64 = edge.is_float64 && edge.color == theme_.edge;
        set(made, "label", join(edge.label, "\\n", literal));
        set(made, "color", (shows_float64 ? theme_.float64 : edge.color).hex());
        set(made, "penwidth", edge.is_float64 || edge.is_transfer ? "2.5" : "1");
        set(made, "style", edge.is_transfer ? "dashed" : "");
        if (keeps_positions_ && route.points.size() <= kMostRoutePoints) {
            set(made, "pos",
                "e," + place(route.tip) + " " + join(route.points, " ", [&](Point point) { return place(point); }));
            set(made, "lp", edge.label.empty() ? "" : place(route.label.centre()));
        }
    }

    /// The graph's own label, so that the legend adds no nodes for a script to trip over.
    void add_legend() {
        std::string html = "<font>" +
                           join(heading_of(diagram_), "<br/>",
                                [](const std::string& line) {
                                    return escape_xml(replace_all(shorten(line, 200), "\\", "\\\\")) + " ";
                                }) +
                           "</font>";
        html = "<table border=\"0\" cellspacing=\"4\"><tr><td colspan=\"6\">" + html + "</td></tr>";
        for (std::size_t at = 0; at < diagram_.legend.size(); ++at) {
            const LegendEntry& entry = diagram_.legend[at];
            const bool is_scale = entry.sample == LegendEntry::Sample::Scale;
            const Color fill = is_scale ? theme_.heat(1).fill : entry.paint.fill;
            const bool starts_row = at % 6 == 0;
            const bool ends_row = at % 6 == 5 || at + 1 == diagram_.legend.size();
            html += starts_row ? "<tr>" : "";
            html += fmt::format(R"(<td bgcolor="{}"><font color="{}">{}</font></td>)", fill.hex(),
                                Theme::ink_on(fill).hex(), escape_xml(entry.text));
            html += ends_row ? "</tr>" : "";
        }
        html += "</table>";
        char* label = agstrdup_html(root_.get(), html.data());
        set(root_.get(), "label", label);
        agstrfree(root_.get(), label);
    }

    const Diagram& diagram_;
    const Hierarchy& hierarchy_;
    const Theme& theme_;
    bool keeps_positions_;
    std::unique_ptr<Agraph_t, decltype(&agclose)> root_;
    std::vector<Agraph_t*> clusters_;  ///< by box
    std::vector<Agnode_t*> nodes_;
};

}  // namespace

std::string write_dot(const Diagram& diagram) {
    const auto lock = lock_cgraph();
    return DotWriter(diagram).run();
}

}  // namespace opscope
