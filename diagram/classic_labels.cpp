#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "diagram/label_text.h"
#include "diagram/steps.h"
#include "dialects/dialect.h"
#include "dialects/label.h"

namespace opscope {
namespace {

constexpr double kLineWidth = 210;
constexpr std::size_t kLongestFormula = 84;
constexpr std::size_t kLongestName = 400;
constexpr std::size_t kMostConstants = 8;

class Labeller {
public:
    explicit Labeller(Diagram& diagram)
        : diagram_(diagram), subject_(*diagram.subject), hierarchy_(diagram.hierarchy()) {}

    void label(Box& box) const {
        const Element& element = hierarchy_.elements[box.element];
        if (element.kind == ElementKind::Op) {
            label_op(box);
        } else {
            const bool is_numbers =
                element.kind == ElementKind::Constant && hierarchy_.value_of(box.element)->name.empty();
            const std::string title = is_numbers ? round_numbers(element.title) : element.title;
            const Font font = element.is_group ? kTitleFont : kLabelFont;
            add(box, title.empty() ? "body" : title, font);
            if (box.shape == Shape::Folded) {
                add(box, plural(element.nodes_inside, "node"));
            } else if (box.shape == Shape::Value && hierarchy_.outgoing[box.element].empty() &&
                       hierarchy_.incoming[box.element].empty()) {
                add(box, printable(to_string(hierarchy_.value_of(box.element)->type)));
            }
        }
        add_marks(box);
    }

    void label(Edge& edge) const {
        const Connection& connection = hierarchy_.connections[edge.connection];
        const Box& from = diagram_.boxes[edge.from];
        const Box& to = diagram_.boxes[edge.to];
        if (!to.is_element() || from.shape == Shape::Ellipsis) {
            return;
        }
        const Value& value = hierarchy_.value_of(connection);
        const Node* producer = hierarchy_.node_of(from.element);
        std::string text;
        if (connection.reader != kNone && (to.element == connection.reader || to.element == connection.to) &&
            hierarchy_.node_of(connection.reader)->inputs.size() > 1) {
            text = std::to_string(connection.position) + ": ";
        }
        if (value.type.dtype != DType::Unknown || value.type.shape || value.type.kind != TypeKind::Tensor) {
            text += shorten(printable(to_string(value.type)), 36);
        } else {
            text += "?";
        }
        if (producer != nullptr && from.is_element() && producer->outputs.size() > 1) {
            edge.label.push_back("result " + std::to_string(value.output_index));
        }
        edge.label.push_back(std::move(text));
        if (const TransferProfile* transfer = subject_.transfer_on(connection)) {
            edge.label.push_back(transfer_text(subject_, *transfer));
            edge.is_transfer = true;
        }
    }

private:
    static void add(Box& box, std::string_view text, Font font = kDetailFont) {
        // Lines of even length fit an ellipse best, and one word is broken only when it is very long.
        const std::string shown = shorten(text, kLongestName);
        const double whole = text_width(shown, font);
        const double even = whole / std::ceil(whole / kLineWidth + 1e-6) + 30;
        for (std::string& line :
             wrap_text(shown, font, contains(shown, " ") ? std::max(even, 150.0) : 1.4 * kLineWidth)) {
            box.lines.push_back({std::move(line), font});
        }
    }

    /// The user's name for it. A scope that the clusters around it show is not repeated.
    std::string name_of(ElementId id) const {
        const Node& node = *hierarchy_.node_of(id);
        if (!dialect_of(hierarchy_.model()).names_results) {
            const std::string name = name_in_scope(node);
            return name == node.op ? "" : printable(name);
        }
        const Value* result = hierarchy_.value_of(id);
        return printable(result != nullptr && !result->name.empty() && node.outputs.size() == 1 ? result->name
                                                                                                : node.name);
    }

    void label_op(Box& box) const {
        const Node& node = *hierarchy_.node_of(box.element);
        const Graph& graph = hierarchy_.graph_of(box.element);
        const Element& element = hierarchy_.elements[box.element];
        auto constants = small_constants(hierarchy_.model(), graph, node);
        const std::string computed =
            shorten(round_numbers(formula(hierarchy_.model(), graph, node, 3 * kLongestFormula)), kLongestFormula);
        const Font font = element.is_group ? kTitleFont : kLabelFont;
        add(box, computed.empty() ? op_label(hierarchy_.model(), graph, node) : substitute(computed, constants), font);

        std::vector<std::string> written;
        for (const auto& [position, text] : constants) {
            if (box.shape != Shape::Cluster && written.size() <= kMostConstants) {
                written.push_back(written.size() == kMostConstants ? "…" : fmt::format("i{}={}", position, text));
            }
        }
        if (hierarchy_.definition_of(box.element).has(Trait::HoldsConstant) && !node.attributes.empty() &&
            !node.attributes.has("value")) {
            written.push_back(shorten(printable(to_string(node.attributes.begin()->second)), 40));
        }
        const ValueId result = node.outputs.empty() ? kNone : node.outputs[0];
        const Array* held = result != kNone ? constant_data(hierarchy_.model(), graph, result) : nullptr;
        add(box, held != nullptr ? shorten(round_numbers(printable(held->preview(4))), 40) : join(written, ", "));

        std::string identity = "#" + path_text(hierarchy_.path_of(box.element));
        if (const std::string name = name_of(box.element); !name.empty()) {
            identity += " " + name;
        }
        if (box.shape == Shape::Folded) {
            identity += " · " + plural(element.nodes_inside, "node");
        }
        add(box, identity);
    }

    void add_marks(Box& box) const {
        const Marks& marks = subject_.marks(box.element);
        constexpr Font kStrong{kDetailFont.pixels, true};
        const ColorBy color = diagram_.view.color;
        if (color == ColorBy::MultiplyAdds || color == ColorBy::Parameters) {
            add(box, cost_text(marks), kStrong);
        } else if (color == ColorBy::Range) {
            if (marks.range != nullptr) {
                add(box, range_caption(marks), kStrong);
            }
        } else if (color == ColorBy::Error) {
            if (marks.error != nullptr) {
                add(box, error_caption(marks), kStrong);
            }
        } else if (marks.is_timed && color == ColorBy::Memory) {
            add(box, format_bytes(marks.bytes), kStrong);
        } else if (marks.is_timed) {
            add(box, time_text(subject_, marks), subject_.percent_of_time(marks) >= 5 ? kStrong : kDetailFont);
        }
        if (marks.profile != nullptr && subject_.overlay().profile->origin != ProfileOrigin::Recorded &&
            (subject_.total().on_device || marks.falls_back)) {
            add(box, marks.profile->fallback ? "falls back to the host" : "on " + printable(marks.profile->device));
        }
        if (marks.change != nullptr) {
            const ChangeKind kind = marks.change->kind;
            add(box, sign_of(kind) + shorten(change_text(*marks.change), 90),
                kind == ChangeKind::Followed ? kDetailFont : kStrong);
        } else if (marks.changes > 0 && box.shape == Shape::Folded) {
            add(box, plural(marks.changes, "change"), kStrong);
        }
        if (marks.findings > 0 && box.shape == Shape::Folded) {
            add(box, plural(marks.findings, "finding"), kStrong);
        }
    }

    Diagram& diagram_;
    const Subject& subject_;
    const Hierarchy& hierarchy_;
};

}  // namespace

void diagram_steps::write_classic_labels(Diagram& diagram) {
    const Labeller labeller(diagram);
    for (Box& box : diagram.boxes) {
        if (box.is_element()) {
            labeller.label(box);
        }
    }
    for (Edge& edge : diagram.edges) {
        labeller.label(edge);
    }
}

}  // namespace opscope
