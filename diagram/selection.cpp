#include <algorithm>
#include <set>
#include <tuple>

#include "base/text.h"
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
        join();
        if (diagram_.view.focus) {
            focus();
        }
        add_boxes();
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

    bool is_cluster(ElementId id) const {
        return shown_as_[id] == id && hierarchy_.elements[id].is_group && diagram_.view.is_open[id];
    }

    void fold() {
        for (ElementId id = 0; id < hierarchy_.elements.size(); ++id) {
            const ElementId parent = hierarchy_.elements[id].parent;
            shown_as_.push_back(parent == kNone || is_cluster(parent) ? id : shown_as_[parent]);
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

    void add_boxes() {
        diagram_.box_of.assign(is_kept_.size(), kNone);
        for (ElementId id = 0; id < is_kept_.size(); ++id) {
            const Element& element = hierarchy_.elements[id];
            if (!is_kept_[shown_as_[id]]) {
                diagram_.hidden_nodes += element.nodes;
            } else if (shown_as_[id] != id) {
                diagram_.box_of[id] = diagram_.box_of[shown_as_[id]];
            } else {
                Shape shape = element.kind == ElementKind::Op ? Shape::Ellipse : Shape::Value;
                if (is_cluster(id)) {
                    shape = Shape::Cluster;
                } else if (element.is_group) {
                    shape = Shape::Folded;
                }
                const std::uint32_t parent = element.parent == kNone ? kNone : diagram_.box_of[element.parent];
                diagram_.box_of[id] = static_cast<std::uint32_t>(diagram_.boxes.size());
                diagram_.boxes.push_back({shape, id, parent});
            }
        }
    }

    void add_edges() {
        std::map<std::uint32_t, Loose> above;
        std::map<std::uint32_t, Loose> below;
        for (const Arc& arc : arcs_) {
            const std::uint32_t from = diagram_.box_of[arc.from];
            const std::uint32_t to = diagram_.box_of[arc.to];
            if (from != kNone && to != kNone) {
                diagram_.edges.push_back({from, to, arc.connection});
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
};

}  // namespace

void select(Diagram& diagram) {
    Selector(diagram).run();
}

std::uint32_t add_marker(Diagram& diagram, Shape shape, std::uint32_t beside, ElementId element, std::string text) {
    diagram.boxes.push_back({shape, element, diagram.boxes[beside].parent, {{std::move(text), kDetailFont}}});
    return static_cast<std::uint32_t>(diagram.boxes.size() - 1);
}

}  // namespace opscope::diagram_steps
