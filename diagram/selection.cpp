#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "diagram/operands.h"
#include "diagram/steps.h"

namespace opscope::diagram_steps {
namespace {

/// Keeps one hub from flooding a focus.
constexpr std::size_t kMostNeighbours = 8;

class Selector {
public:
    explicit Selector(Diagram& diagram)
        : diagram_(diagram),
          hierarchy_(diagram.hierarchy()),
          is_kept_(hierarchy_.elements.size(), !diagram.view.focus) {}

    void run() {
        fold();
        if (diagram_.has_cards()) {
            join_cards();
            join_variables();
        } else {
            join();
        }
        if (diagram_.view.focus) {
            focus();
        }
        add_boxes();
        sum_marks();
        add_edges();
    }

private:
    /// A connection between the elements that stand for its ends.
    struct Arc {
        ElementId from;
        ElementId to;
        std::uint32_t connection;
    };

    /// The arcs between one box and what the focus leaves out.
    struct Loose {
        Arc first;
        std::set<ElementId> others;
    };

    bool is_unfolded(ElementId id) const {
        const Element& element = hierarchy_.elements[id];
        const bool is_empty = element.group == GroupKind::Variable && hierarchy_.members(id).empty();
        const bool is_open = diagram_.view.is_open[id] || element.group == GroupKind::Plate;
        return shown_as_[id] == id && element.is_group && is_open && !is_empty;
    }

    /// Between two such cards, edges are those of the model and not those of the graph.
    bool is_in_variable_card(ElementId id) const {
        return hierarchy_.variable_of(shown_as_[id]) != nullptr && !is_unfolded(shown_as_[id]);
    }

    void join_variables() {
        std::set<std::pair<ElementId, ElementId>> joined;
        for (const auto [from, to] : hierarchy_.dependencies) {
            if (is_in_variable_card(from) && is_in_variable_card(to) && shown_as_[from] != shown_as_[to] &&
                joined.emplace(shown_as_[from], shown_as_[to]).second) {
                arcs_.push_back({shown_as_[from], shown_as_[to], kNone});
            }
        }
    }

    void fold() {
        shown_as_.resize(hierarchy_.elements.size());
        for (ElementId id = 0; id < shown_as_.size(); ++id) {
            const ElementId parent = hierarchy_.elements[id].parent;
            if (diagram_.stand_in[id] == id) {
                shown_as_[id] = parent == kNone || is_unfolded(parent) ? id : shown_as_[parent];
            }
        }
        for (ElementId id = 0; id < shown_as_.size(); ++id) {
            shown_as_[id] = shown_as_[diagram_.stand_in[id]];
        }
    }

    void join() {
        std::set<std::tuple<ElementId, ValueId, ElementId, std::uint32_t>> into_folds;
        for (std::uint32_t index = 0; index < hierarchy_.connections.size(); ++index) {
            const Connection& connection = hierarchy_.connections[index];
            const Arc arc{shown_as_[connection.from], shown_as_[connection.to], index};
            const std::uint32_t position = arc.to == connection.reader ? connection.position : kNone;
            if (arc.from != arc.to &&
                (arc.to == connection.to ||
                 into_folds.emplace(connection.from, connection.value, arc.to, position).second)) {
                arcs_.push_back(arc);
            }
        }
    }

    /// Where the data of a connection starts. kNone if it is a weight or a shape.
    ElementId data_source(const Connection& connection) const {
        const ElementId from = past_helpers(diagram_, connection).from;
        return is_held(diagram_, from) ? kNone : from;
    }

    /// Whether the way leads from one repeat to another that is drawn in the same place.
    bool joins_repeats(ElementId from, ElementId to) const {
        const auto parent_of = [&](ElementId id) { return hierarchy_.elements[id].parent; };
        while (parent_of(from) != parent_of(to)) {
            ElementId& deeper = parent_of(from) + 1 > parent_of(to) + 1 ? from : to;
            deeper = parent_of(deeper);
        }
        return from != to && diagram_.stand_in[from] == diagram_.stand_in[to];
    }

    /// An edge into a helper is drawn only where nothing else would show that its source is read.
    void join_cards() {
        std::vector<bool> is_read(hierarchy_.elements.size());
        const auto add_arc = [&](ElementId from, std::uint32_t index) {
            const ElementId to = hierarchy_.connections[index].to;
            const bool is_twin = diagram_.stand_in[from] != from || diagram_.stand_in[to] != to;
            is_read[from] = true;
            if (shown_as_[from] != shown_as_[to] && !is_unfolded(shown_as_[to]) && !is_unfolded(shown_as_[from]) &&
                !(is_twin && joins_repeats(from, to)) && !(is_in_variable_card(from) && is_in_variable_card(to))) {
                arcs_.push_back({shown_as_[from], shown_as_[to], index});
            }
        };
        for (const bool into_helpers : {false, true}) {
            for (std::uint32_t index = 0; index < hierarchy_.connections.size(); ++index) {
                const Connection& connection = hierarchy_.connections[index];
                const ElementId from =
                    is_held(diagram_, connection.to) == into_helpers ? data_source(connection) : kNone;
                if (from != kNone && !(into_helpers && (is_read[from] || shown_as_[from] > shown_as_[connection.to]))) {
                    add_arc(from, index);
                }
            }
        }
    }

    void focus() {
        std::vector<ElementId> front;
        const auto keep = [&](ElementId id) {
            if (!is_kept_[id]) {
                is_kept_[id] = true;
                front.push_back(id);
            }
        };
        for (const ElementId seed : *diagram_.view.focus) {
            for (const ElementId id : is_kept_[shown_as_[seed]] ? std::vector<ElementId>() : hierarchy_.subtree(seed)) {
                keep(shown_as_[id]);
            }
        }
        const Buckets in(is_kept_.size(), arcs_, &Arc::to);
        const Buckets out(is_kept_.size(), arcs_, &Arc::from);
        const auto first_few = [](auto arcs) { return arcs.first(std::min(arcs.size(), kMostNeighbours)); };
        for (int step = 0; step < diagram_.view.radius && !front.empty(); ++step) {
            for (const ElementId id : std::exchange(front, {})) {
                std::ranges::for_each(first_few(in[id]), [&](std::uint32_t arc) { keep(arcs_[arc].from); });
                std::ranges::for_each(first_few(out[id]), [&](std::uint32_t arc) { keep(arcs_[arc].to); });
            }
        }
        for (std::size_t id = is_kept_.size(); id-- > 0;) {
            if (const ElementId parent = hierarchy_.elements[id].parent; is_kept_[id] && parent != kNone) {
                is_kept_[parent] = true;
            }
        }
    }

    Shape shape_of(ElementId id) const {
        const Element& element = hierarchy_.elements[id];
        if (element.is_group) {
            return is_unfolded(id) ? Shape::Cluster : Shape::Folded;
        }
        if (element.kind != ElementKind::Op) {
            return Shape::Value;
        }
        return diagram_.has_cards() ? Shape::Card : Shape::Ellipse;
    }

    void add_boxes() {
        diagram_.box_of.assign(is_kept_.size(), kNone);
        std::vector<bool> has_twins(is_kept_.size());
        for (ElementId id = 0; id < is_kept_.size(); ++id) {
            const ElementId shown = diagram_.stand_in[id];
            has_twins[shown] = has_twins[shown] ||
                               (shown != id && hierarchy_.elements[id].parent == hierarchy_.elements[shown].parent);
        }
        std::vector<std::uint32_t> frame_of(is_kept_.size(), kNone);  // the box that holds its children
        for (ElementId id = 0; id < is_kept_.size(); ++id) {
            const Element& element = hierarchy_.elements[id];
            if (shown_as_[id] != id || !is_kept_[id]) {
                continue;
            }
            frame_of[id] = element.parent == kNone ? kNone : frame_of[element.parent];
            // A group with no frame is found at the first box inside it.
            diagram_.box_of[id] = static_cast<std::uint32_t>(diagram_.boxes.size());
            const bool is_nameless =
                diagram_.has_cards() && element.kind == ElementKind::Scope && element.title.empty();
            const bool is_framed = element.has_frame() || element.group == GroupKind::Plate;
            if (!is_unfolded(id) || (is_framed && (!is_nameless || has_twins[id]))) {
                diagram_.boxes.push_back({shape_of(id), id, frame_of[id]});
                frame_of[id] = diagram_.box_of[id];
            }
        }
        for (ElementId id = 0; id < is_kept_.size(); ++id) {
            const std::uint32_t box = diagram_.box_of[shown_as_[id]];
            diagram_.box_of[id] = box < diagram_.boxes.size() ? box : kNone;
            diagram_.hidden_nodes += is_kept_[shown_as_[id]] ? 0 : hierarchy_.elements[id].nodes;
        }
    }

    void sum_marks() {
        for (Box& box : diagram_.boxes) {
            box.marks = diagram_.subject->marks(box.element);
        }
        for (ElementId id = 0; id < is_kept_.size(); ++id) {
            const ElementId shown = diagram_.stand_in[id];
            const std::uint32_t index = diagram_.box_of[id];
            if (shown == id || index == kNone || diagram_.boxes[index].element != shown) {
                continue;
            }
            Box& box = diagram_.boxes[index];
            box.marks.add(diagram_.subject->marks(id), false);
            const Element& element = hierarchy_.elements[id];
            if (element.host == kNone && element.parent == hierarchy_.elements[shown].parent) {
                box.repeats.resize(std::max<std::size_t>(box.repeats.size(), 1), shown);
                box.repeats.push_back(id);
            }
        }
    }

    /// Between cards, edges with the same ends become one, unless they are two inputs of one op.
    void add_edge(const Arc& arc, std::uint32_t from, std::uint32_t to) {
        if (!diagram_.has_cards() || arc.connection == kNone) {
            diagram_.edges.push_back({from, to, arc.connection});
            return;
        }
        const Connection& connection = hierarchy_.connections[arc.connection];
        const auto index = static_cast<std::uint32_t>(diagram_.edges.size());
        const bool is_input = diagram_.boxes[to].shape == Shape::Card && connection.position < kMostNeighbours &&
                              diagram_.boxes[from].repeats.empty();
        const auto [at, is_new] = bundles_.try_emplace({from, to, is_input ? connection.position : kNone}, index);
        if (is_new) {
            diagram_.edges.push_back({.from = from, .to = to, .connection = arc.connection, .values = 0});
        }
        Edge& edge = diagram_.edges[at->second];
        const ElementId source = data_source(connection);
        const std::uint32_t result = hierarchy_.value_of(past_helpers(diagram_, connection)).output_index;
        const bool is_of_later_repeat = !is_new && diagram_.stand_in[connection.to] != connection.to;
        if (carried_.emplace(at->second, diagram_.stand_in[source], result).second && !is_of_later_repeat) {
            ++edge.values;
        }
        edge.type_varies |= differ_in_size(hierarchy_.value_of(connection).type,
                                           hierarchy_.value_of(hierarchy_.connections[edge.connection]).type);
    }

    static bool differ_in_size(const Type& first, const Type& second) {
        const auto may_be_equal = [](const Dim& one, const Dim& other) {
            return !one.known() || !other.known() || one.size == other.size;
        };
        return first.shape && second.shape && !std::ranges::equal(*first.shape, *second.shape, may_be_equal);
    }

    /// A gradient on its way to a parent variable would make a cycle, and so would an edge to a helper that reads the
    /// shape of a later value. The card of a variable needs no stub, since the other one names it.
    void add_backward_edge(const Edge& edge) {
        if (!backward_.emplace(edge.from, edge.to).second) {
            return;
        }
        const ElementId from = diagram_.boxes[edge.from].element;
        const ElementId to = diagram_.boxes[edge.to].element;
        const std::string name =
            is_in_variable_card(to) ? "to " + element_label(hierarchy_, to, 20) : stub_name(diagram_, edge);
        if (!is_in_variable_card(from)) {
            diagram_.edges.push_back(
                {edge.from, add_marker(diagram_, Shape::Stub, edge.from, to, name), edge.connection});
        }
        if (!is_in_variable_card(to)) {
            diagram_.edges.push_back(
                {add_marker(diagram_, Shape::Stub, edge.to, from, name), edge.to, edge.connection});
        }
    }

    void add_edges() {
        std::map<std::uint32_t, Loose> above;
        std::map<std::uint32_t, Loose> below;
        for (const Arc& arc : arcs_) {
            const std::uint32_t from = diagram_.box_of[arc.from];
            const std::uint32_t to = diagram_.box_of[arc.to];
            if (from != kNone && to != kNone && diagram_.has_cards() && from > to) {
                add_backward_edge({from, to, arc.connection});
            } else if (from != kNone && to != kNone) {
                add_edge(arc, from, to);
            } else if (to != kNone) {
                above.try_emplace(to, Loose{arc}).first->second.others.insert(arc.from);
            } else if (from != kNone) {
                below.try_emplace(from, Loose{arc}).first->second.others.insert(arc.to);
            }
        }
        for (const auto& [box, loose] : above) {
            const std::uint32_t marker = add_ellipsis(box, loose.first.from, loose, "input");
            diagram_.edges.push_back({marker, box, loose.first.connection});
        }
        for (const auto& [box, loose] : below) {
            const std::uint32_t marker = add_ellipsis(box, loose.first.to, loose, "reader");
            diagram_.edges.push_back({box, marker, loose.first.connection});
        }
    }

    std::uint32_t add_ellipsis(std::uint32_t beside, ElementId first, const Loose& loose, std::string_view noun) {
        const std::int64_t count = std::ssize(loose.others);
        return add_marker(diagram_, Shape::Ellipsis, beside, first,
                          "… " + (count == 1 ? element_label(hierarchy_, first, 24) : plural(count, noun)));
    }

    Diagram& diagram_;
    const Hierarchy& hierarchy_;
    std::vector<ElementId> shown_as_;
    std::vector<bool> is_kept_;
    std::vector<Arc> arcs_;
    std::set<std::pair<std::uint32_t, std::uint32_t>> backward_;                                ///< boxes
    std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, std::uint32_t> bundles_;  ///< edges by their ends
    std::set<std::tuple<std::uint32_t, ElementId, std::uint32_t>> carried_;  ///< an edge, a source and its result
};

}  // namespace

void select(Diagram& diagram) {
    Selector(diagram).run();
}

std::uint32_t add_marker(Diagram& diagram, Shape shape, std::uint32_t beside, ElementId element, std::string text) {
    const Font font = diagram.has_cards() ? kSmallFont : kDetailFont;
    const Theme& theme = diagram.theme();
    diagram.boxes.push_back({.shape = shape,
                             .element = element,
                             .parent = diagram.boxes[beside].parent,
                             .lines = {{std::move(text), font}},
                             .paint = {theme.paper, theme.plain().stroke, theme.faint_ink},
                             .is_dashed = shape == Shape::Ellipsis});
    return static_cast<std::uint32_t>(diagram.boxes.size() - 1);
}

}  // namespace opscope::diagram_steps
