#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "analysis/variables/words.h"
#include "base/text.h"
#include "diagram/contents.h"
#include "diagram/steps.h"

namespace opscope::diagram_steps {
namespace {

using Sample = LegendEntry::Sample;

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

/// Colours the boxes and edges, and notes each meaning that it uses for the legend.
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

    bool is_of_cost() const {
        return diagram_.view.color == ColorBy::MultiplyAdds || diagram_.view.color == ColorBy::Parameters;
    }

    bool is_scaled() const {
        return diagram_.view.color == ColorBy::Time || diagram_.view.color == ColorBy::Memory ||
               diagram_.view.color == ColorBy::Range || diagram_.view.color == ColorBy::Error || is_of_cost();
    }

    /// The sample that stands for an op.
    Sample op_sample() const { return diagram_.has_cards() ? Sample::Box : Sample::Ellipse; }

    double amount(const Marks& marks) const {
        switch (diagram_.view.color) {
            case ColorBy::Time: return marks.seconds;
            case ColorBy::MultiplyAdds: return marks.multiply_adds;
            case ColorBy::Parameters: return static_cast<double>(marks.parameters);
            case ColorBy::Error:
                return marks.error != nullptr && std::isfinite(marks.error->error) ? marks.error->error : 0;
            default: return static_cast<double>(marks.bytes);
        }
    }

    void find_scale() {
        for (const Box& box : diagram_.boxes) {
            if (box.is_element() && box.shape != Shape::Cluster) {
                most_ = std::max(most_, amount(box.marks));
            }
        }
        most_ = diagram_.view.hottest.value_or(most_);
        diagram_.hottest = most_;
        if (diagram_.view.color == ColorBy::Time && subject_.total().seconds > 0) {
            noted(Sample::Scale, {}, fmt::format("{:.3g}% of the time", subject_.percent_of(most_)), "0");
        } else if (diagram_.view.color == ColorBy::Memory) {
            noted(Sample::Scale, {}, format_bytes(static_cast<std::int64_t>(std::min(most_, 0x1p62))) + " of results",
                  "0");
        } else if (diagram_.view.color == ColorBy::Range) {
            noted(Sample::Scale, {}, "65,504, the limit of float16", "magnitude 1");
        } else if (diagram_.view.color == ColorBy::Error && most_ > 0) {
            noted(Sample::Scale, {}, error_text(most_) + ", relative to the reference", "error 0");
        } else if (is_of_cost()) {
            const bool counts_weights = diagram_.view.color == ColorBy::Parameters;
            noted(Sample::Scale, {}, short_count(most_) + (counts_weights ? " parameters" : " multiply-adds"), "0");
        }
    }

    Paint by_kind(const Box& box) {
        const Element& element = hierarchy_.elements[box.element];
        if (element.kind == ElementKind::Op && element.is_group) {
            return noted(Sample::Box, theme_.of(OpKind::Control), "inner graph");
        }
        if (const ModelVariable* variable = hierarchy_.variable_of(box.element)) {
            return noted(Sample::Box, theme_.of(variable->role), role_word(variable->role));
        }
        // A folded group looks like what matters most in it.
        const bool is_folded_card = diagram_.has_cards() && box.shape == Shape::Folded;
        const ElementId chief = is_folded_card ? chief_element(hierarchy_, box.element) : box.element;
        if (hierarchy_.node_of(chief) != nullptr) {
            const OpKind kind = hierarchy_.definition_of(chief).kind;
            return noted(op_sample(), theme_.of(kind), op_kind_name(kind));
        }
        const ElementKind kind = hierarchy_.elements[chief].kind;
        if (kind == ElementKind::Scope && diagram_.has_cards()) {
            return theme_.of(kind);  // a frame explains itself
        }
        return noted(Sample::Box, theme_.of(kind), element_kind_name(kind));
    }

    Paint by_dtype(const Box& box) {
        const bool is_folded_card = diagram_.has_cards() && box.shape == Shape::Folded;
        const Value* value = hierarchy_.value_of(is_folded_card ? chief_element(hierarchy_, box.element) : box.element);
        const DType dtype = value != nullptr ? value->type.dtype : DType::Unknown;
        return noted(Sample::Box, theme_.of(dtype), legend_name(dtype));
    }

    Paint by_device(const Box& box) {
        Marks marks = box.marks;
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

    /// The scale is fixed and logarithmic, so that a colour means the same headroom in every picture.
    Paint by_range(const Box& box) {
        const Marks& marks = box.marks;
        if (marks.range == nullptr) {
            return box.shape == Shape::Value ? by_kind(box) : noted(op_sample(), theme_.plain(), "no float result");
        }
        const double magnitude = marks.range->largest_magnitude();
        if (marks.is_finite && float16_headroom(magnitude) >= 1) {
            return theme_.heat(std::log(std::max(magnitude, 1.0)) / std::log(kLargestFloat16));
        }
        Paint paint = theme_.heat(1);
        paint.stroke = theme_.danger;
        return noted(op_sample(), paint, "beyond float16, or not finite");
    }

    Paint by_error(const Box& box) {
        const PartnerError* error = box.marks.error;
        if (error == nullptr) {
            return box.shape == Shape::Value ? by_kind(box) : noted(op_sample(), theme_.plain(), "no partner");
        }
        if (std::isfinite(error->error)) {
            return theme_.heat(most_ > 0 ? std::min(error->error / most_, 1.0) : 0);
        }
        Paint paint = theme_.heat(1);
        paint.stroke = theme_.danger;
        return noted(op_sample(), paint, "not finite on one side");
    }

    ChangeKind change_inside(const Box& box) const {
        return diagram_.has_cards() ? overall_change(subject_, box.element) : ChangeKind::Changed;
    }

    Paint by_change(const Box& box) {
        const Marks& marks = box.marks;
        if (marks.change == nullptr && (marks.changes == 0 || box.shape == Shape::Cluster)) {
            return noted(op_sample(), theme_.plain(), "unchanged");
        }
        const ChangeKind kind = marks.change != nullptr ? marks.change->kind : change_inside(box);
        return noted(op_sample(), theme_.of(kind),
                     kind == ChangeKind::Followed ? "followed a change" : change_kind_name(kind));
    }

    Paint paint_of(const Box& box) {
        const Node* node = hierarchy_.node_of(box.element);
        const bool is_transfer = node != nullptr && hierarchy_.definition_of(box.element).is_transfer();
        if (hierarchy_.elements[box.element].group == GroupKind::Plate) {
            return theme_.of(ElementKind::Scope);
        }
        switch (diagram_.view.color) {
            case ColorBy::Op: return by_kind(box);
            case ColorBy::DType: return by_dtype(box);
            case ColorBy::Device: return is_transfer ? by_kind(box) : by_device(box);
            case ColorBy::Change: return by_change(box);
            case ColorBy::Range: return by_range(box);
            case ColorBy::Error: return by_error(box);
            case ColorBy::Time:
            default: break;
        }
        if (hierarchy_.variable_of(box.element) != nullptr && !box.marks.is_timed && !is_of_cost()) {
            return noted(Sample::Box, theme_.plain(), "takes no time");
        }
        const bool holds_no_node =
            !box.marks.is_timed &&
            hierarchy_.elements[box.element].nodes + hierarchy_.elements[box.element].nodes_inside == 0;
        if (box.shape == Shape::Value || (diagram_.has_cards() && box.shape == Shape::Folded && holds_no_node)) {
            return by_kind(box);
        }
        if (!box.marks.is_timed && !is_of_cost()) {
            return noted(op_sample(), theme_.plain(), "not timed");
        }
        const bool is_share = diagram_.view.color != ColorBy::Memory && box.shape == Shape::Cluster;
        const double whole = is_share ? std::max(most_, amount(subject_.total())) : most_;
        Paint paint = theme_.heat(whole > 0 ? amount(box.marks) / whole : 0);
        if (is_transfer) {
            paint.stroke = theme_.danger;
        }
        return paint;
    }

    void color(Box& box) {
        if (!box.is_element()) {
            return;
        }
        const Marks& marks = box.marks;
        box.paint = paint_of(box);
        if (box.shape == Shape::Cluster) {
            const Color behind = box.parent == kNone ? theme_.paper : diagram_.boxes[box.parent].paint.fill;
            box.paint.fill = mix(mix(behind, theme_.paper, 0.3), box.paint.fill, is_scaled() ? 0.11 : 0.17);
            box.paint.ink = theme_.ink;
        }
        box.is_dashed = marks.change != nullptr && marks.change->kind == ChangeKind::Removed;
        const Value* value = hierarchy_.value_of(box.element);
        box.is_float64 = box.shape != Shape::Cluster && value != nullptr && subject_.stands_out(*value);
    }

    void color(Edge& edge) {
        edge.color = theme_.edge;
        if (edge.connection == kNone) {
            return;
        }
        const Connection& connection = hierarchy_.connections[edge.connection];
        const Box& to = diagram_.boxes[edge.to];
        const bool arrives = to.is_element() && (to.element == connection.to || to.element == connection.reader);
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
