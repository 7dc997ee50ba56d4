#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "diagram/steps.h"

namespace opscope::diagram_steps {
namespace {

using Sample = LegendEntry::Sample;

/// Colours the boxes and edges, and notes each meaning that it uses for the legend.
std::string_view legend_name(DType dtype) {
    if (dtype == DType::Float32 || dtype == DType::Float64 || dtype == DType::Bool) {
        return dtype_name(dtype);
    }
    if (is_integer(dtype)) {
        return "integer";
    }
    return is_float(dtype) ? "narrower float" : "other";
}

std::string_view place_name(const Marks& marks) {
    if (marks.falls_back) {
        return "fallback to the host";
    }
    if (!marks.on_device) {
        return "host";
    }
    return marks.on_host ? "host and device" : "device";
}

class Colorist {
public:
    explicit Colorist(Diagram& diagram)
        : diagram_(diagram), subject_(*diagram.subject), hierarchy_(diagram.hierarchy()), theme_(diagram.theme()) {}

    void run() {
        find_scale();
        for (Box& box : diagram_.boxes) {
            color(box);
        }
        for (Edge& edge : diagram_.edges) {
            color(edge);
        }
        std::ranges::sort(diagram_.legend, {}, [](const LegendEntry& entry) {
            return std::tuple(entry.sample != Sample::Scale, entry.sample, entry.text);
        });
    }

private:
    Paint noted(Sample sample, const Paint& paint, std::string_view text, std::string_view low = {}) {
        if (std::ranges::find(diagram_.legend, text, &LegendEntry::text) == diagram_.legend.end()) {
            diagram_.legend.push_back({sample, paint, std::string(text), std::string(low)});
        }
        return paint;
    }

    Color noted(Sample sample, Color color, std::string_view text) { return noted(sample, {color, color}, text).fill; }

    bool is_scaled() const { return diagram_.view.color == ColorBy::Time || diagram_.view.color == ColorBy::Memory; }

    double amount(ElementId id) const {
        const Marks& marks = subject_.marks(id);
        return diagram_.view.color == ColorBy::Time ? marks.seconds : static_cast<double>(marks.bytes);
    }

    void find_scale() {
        for (const Box& box : diagram_.boxes) {
            if (box.is_element() && box.shape != Shape::Cluster) {
                most_ = std::max(most_, amount(box.element));
            }
        }
        if (diagram_.view.color == ColorBy::Time && subject_.total().seconds > 0) {
            noted(Sample::Scale, {}, fmt::format("{:.3g}% of the time", 100 * most_ / subject_.total().seconds), "0");
        } else if (diagram_.view.color == ColorBy::Memory) {
            noted(Sample::Scale, {}, format_bytes(static_cast<std::int64_t>(std::min(most_, 0x1p62))) + " of results",
                  "0");
        }
    }

    Paint by_kind(const Box& box) {
        if (hierarchy_.node_of(box.element) != nullptr) {
            const OpKind kind = hierarchy_.definition_of(box.element).kind;
            return box.shape == Shape::Ellipse ? noted(Sample::Ellipse, theme_.of(kind), op_kind_name(kind))
                                               : noted(Sample::Box, theme_.of(OpKind::Control), "inner graph");
        }
        const ElementKind kind = hierarchy_.elements[box.element].kind;
        return noted(Sample::Box, theme_.of(kind), element_kind_name(kind));
    }

    Paint by_dtype(const Box& box) {
        const Value* value = hierarchy_.value_of(box.element);
        const DType dtype = value != nullptr ? value->type.dtype : DType::Unknown;
        return noted(Sample::Box, theme_.of(dtype), legend_name(dtype));
    }

    Paint by_device(const Box& box) {
        Marks marks = subject_.marks(box.element);
        if (box.shape == Shape::Value && subject_.overlay().profile &&
            subject_.overlay().profile->origin != ProfileOrigin::Recorded) {
            return theme_.plain();  // a run places nodes; a value may lie on both sides
        }
        if (box.shape == Shape::Value) {
            marks.on_device = hierarchy_.value_of(box.element)->type.on_gpu;
        }
        return noted(Sample::Box, theme_.of_device(marks.on_device, marks.on_host, marks.falls_back),
                     place_name(marks));
    }

    Paint by_change(const Box& box) {
        const Marks& marks = subject_.marks(box.element);
        if (marks.change == nullptr && (marks.changes == 0 || box.shape == Shape::Cluster)) {
            return noted(Sample::Ellipse, theme_.plain(), "unchanged");
        }
        const ChangeKind kind = marks.change != nullptr ? marks.change->kind : ChangeKind::Changed;
        return noted(Sample::Ellipse, theme_.of(kind),
                     kind == ChangeKind::Followed ? "followed a change" : change_kind_name(kind));
    }

    Paint paint_of(const Box& box) {
        const Node* node = hierarchy_.node_of(box.element);
        const bool is_transfer = node != nullptr && hierarchy_.definition_of(box.element).is_transfer();
        switch (diagram_.view.color) {
            case ColorBy::Op: return by_kind(box);
            case ColorBy::DType: return by_dtype(box);
            case ColorBy::Device: return is_transfer ? by_kind(box) : by_device(box);
            case ColorBy::Change: return by_change(box);
            case ColorBy::Time:
            case ColorBy::Memory: break;
        }
        if (box.shape == Shape::Value) {
            return by_kind(box);
        }
        if (!subject_.marks(box.element).is_timed) {
            return noted(Sample::Ellipse, theme_.plain(), "not timed");
        }
        const double whole = diagram_.view.color == ColorBy::Time && box.shape == Shape::Cluster
                                 ? std::max(most_, subject_.total().seconds)
                                 : most_;
        Paint paint = theme_.heat(whole > 0 ? amount(box.element) / whole : 0);
        if (is_transfer) {
            paint.stroke = theme_.danger;
        }
        return paint;
    }

    void color(Box& box) {
        if (!box.is_element()) {
            box.paint = {theme_.paper, theme_.plain().stroke, theme_.faint_ink};
            box.is_dashed = box.shape == Shape::Ellipsis;
            return;
        }
        const Marks& marks = subject_.marks(box.element);
        box.paint = paint_of(box);
        if (box.shape == Shape::Cluster) {
            const Color behind = box.parent == kNone ? theme_.paper : diagram_.boxes[box.parent].paint.fill;
            box.paint.fill = mix(mix(behind, theme_.paper, 0.3), box.paint.fill, is_scaled() ? 0.11 : 0.17);
            box.paint.ink = theme_.ink;
        }
        box.is_dashed = marks.change != nullptr && marks.change->kind == ChangeKind::Removed;
        const Value* value = hierarchy_.value_of(box.element);
        box.is_float64 = box.shape != Shape::Cluster && value != nullptr && subject_.stands_out(*value);

        const auto& findings = subject_.overlay().findings;
        const bool is_own = marks.findings > 0 && hierarchy_.find(findings[marks.first_finding].node) == box.element;
        if (is_own || (marks.findings > 0 && box.shape != Shape::Cluster)) {
            box.badge = std::to_string(marks.first_finding + 1) + (marks.findings > 1 ? "+" : "");
            box.badge_color = theme_.of(marks.severity);
        }
    }

    void color(Edge& edge) {
        const Connection& connection = hierarchy_.connections[edge.connection];
        const Box& to = diagram_.boxes[edge.to];
        const bool arrives = to.is_element() && (to.element == connection.to || to.element == connection.reader);
        edge.color = theme_.edge;
        if (edge.is_transfer) {
            edge.color = noted(Sample::Transfer, theme_.danger, "copy between host and device");
        } else if (arrives && connection.access == Access::View) {
            edge.color = noted(Sample::Line, theme_.view, "view");
        } else if (arrives && connection.access == Access::Destroy) {
            edge.color = noted(Sample::Line, theme_.danger, "destroyed");
        }
        edge.is_float64 = subject_.stands_out(hierarchy_.value_of(connection));
        if (edge.is_float64) {
            noted(Sample::Halo, theme_.float64, "float64 path");
        }
    }

    Diagram& diagram_;
    const Subject& subject_;
    const Hierarchy& hierarchy_;
    const Theme& theme_;
    double most_ = 0;
};

}  // namespace

void paint(Diagram& diagram) {
    Colorist(diagram).run();
}

}  // namespace opscope::diagram_steps
