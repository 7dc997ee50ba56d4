#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "diagram/steps.h"
#include "dialects/dialect.h"
#include "dialects/label.h"

namespace opscope {
namespace {

constexpr double kLineWidth = 210;
constexpr std::size_t kLongestFormula = 84;
constexpr std::size_t kLongestName = 400;
constexpr std::size_t kMostConstants = 8;

/// Takes the small constants that the formula names out of `constants`, and writes them in.
std::string substitute(std::string_view formula, std::map<std::size_t, std::string>& constants) {
    std::string text;
    std::vector<std::size_t> used;
    while (!formula.empty()) {
        const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
        const auto length = std::max<std::size_t>(std::ranges::find_if_not(formula, is_word) - formula.begin(), 1);
        const auto position = formula[0] == 'i' ? parse_integer(formula.substr(1, length - 1)) : std::nullopt;
        if (const auto found = position ? constants.find(*position) : constants.end(); found != constants.end()) {
            text += found->second.starts_with('-') ? "(" + found->second + ")" : found->second;
            used.push_back(found->first);
        } else {
            text += formula.substr(0, length);
        }
        formula.remove_prefix(length);
    }
    for (const std::size_t position : used) {
        constants.erase(position);
    }
    return text;
}

/// Rounds each decimal number that has more digits than anyone reads in a picture.
std::string round_numbers(std::string_view text) {
    std::string rounded;
    while (!text.empty()) {
        const std::string_view digits = text.substr(0, std::max<std::size_t>(text.find_first_not_of("0123456789."), 1));
        const std::size_t point = digits.find('.');
        const auto number =
            point != std::string_view::npos && digits.size() - point > 7 ? parse_real(digits) : std::nullopt;
        if (!number) {
            rounded += digits;
        } else if (*number < 1) {
            rounded += fmt::format("{:#.4g}", *number);
        } else {
            rounded += fmt::format("{:.3f}", *number);
        }
        text.remove_prefix(digits.size());
    }
    return rounded;
}

std::map<std::size_t, std::string> small_constants(const Model& model, const Graph& graph, const Node& node) {
    std::map<std::size_t, std::string> found;
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
        if (const ValueId id = node.inputs[position]; id != kNone && is_small_constant(model, graph, id)) {
            found[position] = round_numbers(small_constant_text(model, graph, id));
        }
    }
    return found;
}

std::string sign_of(ChangeKind kind) {
    switch (kind) {
        case ChangeKind::Added: return "+ ";
        case ChangeKind::Removed: return "− ";
        default: return "";
    }
}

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
            edge.label.push_back(fmt::format("{} to {}, {}", format_bytes(transfer->bytes),
                                             transfer->to_device ? "device" : "host",
                                             format_seconds(per_call(*subject_.overlay().profile, transfer->seconds))));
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
            const std::string name = node.scope.empty() ? node.name : node.name.substr(node.name.rfind('/') + 1);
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
        if (marks.is_timed && color == ColorBy::Memory) {
            add(box, format_bytes(marks.bytes), kStrong);
        } else if (marks.is_timed) {
            const double share = subject_.percent_of_time(box.element);
            const int decimals = share < 9.95 ? 1 : 0;
            add(box, fmt::format("{} · {:.{}f}%", format_seconds(marks.seconds), share, decimals),
                share >= 5 ? kStrong : kDetailFont);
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

std::string element_label(const Hierarchy& hierarchy, ElementId id, std::size_t most) {
    const Node* node = hierarchy.node_of(id);
    return node != nullptr ? op_label(hierarchy.model(), hierarchy.graph_of(id), *node, most)
                           : shorten(hierarchy.elements[id].title, most);
}

void diagram_steps::write_labels(Diagram& diagram) {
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
