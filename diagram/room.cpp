#include "diagram/room.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "base/text.h"
#include "diagram/operands.h"
#include "diagram/place.h"
#include "diagram/steps.h"

namespace opscope {
namespace {

constexpr std::size_t kLongestTag = 24;
constexpr std::size_t kLongestPlainTitle = 32;

class Furnisher {
public:
    Furnisher(Room& room, Room* outer, const Diagram& diagram)
        : room_(room), map_(room.map), outer_(outer), diagram_(diagram), hierarchy_(diagram.hierarchy()) {
        map_ = {.subject = diagram.subject, .view = {.theme = diagram.view.theme}};
    }

    void run(const RoomContents& contents, bool has_stubs) {
        find_outer_passages();
        for (const std::uint32_t box : contents.boxes) {
            add_box(box);
        }
        for (const Crossing& crossing : contents.crossings) {
            add_crossing(crossing);
        }
        if (has_stubs) {
            cut_long_edges();
        }
        make_level();
    }

private:
    bool covers(ElementId outer, ElementId inner) const {
        while (inner != kNone && inner > outer) {
            inner = hierarchy_.elements[inner].parent;
        }
        return inner == outer;
    }

    void find_outer_passages() {
        const auto is_this_group = [&](std::uint32_t box) {
            return outer_->map.boxes[box].is_element() && outer_->map.boxes[box].element == room_.group;
        };
        for (std::uint32_t index = 0; outer_ != nullptr && index < outer_->passages.size(); ++index) {
            if (is_this_group(outer_->map.edges[index].to)) {
                arriving_.push_back(index);
            } else if (is_this_group(outer_->map.edges[index].from)) {
                leaving_.push_back(index);
            }
        }
    }

    std::uint32_t add_box(std::uint32_t index) {
        const auto [at, is_new] = box_of_.try_emplace(index, static_cast<std::uint32_t>(map_.boxes.size()));
        if (is_new) {
            map_.boxes.push_back(diagram_.boxes[index]);
            map_.boxes.back().parent = kNone;
        }
        return at->second;
    }

    ElementId maker_of(const Edge& edge) const {
        if (edge.connection == kNone || edge.values > 1) {
            return kNone;
        }
        return diagram_.stand_in[past_helpers(diagram_, hierarchy_.connections[edge.connection]).from];
    }

    /// The passages of the outer room in which one of this room goes on.
    std::vector<std::uint32_t> continuations(const Passage& own, bool enters) const {
        std::vector<std::uint32_t> likely;
        std::vector<std::uint32_t> possible;
        for (const std::uint32_t index : enters ? arriving_ : leaving_) {
            const Passage& outer = outer_->passages[index];
            const auto reaches = [&](ElementId end) { return covers(end, own.targets[0]); };
            if (covers(outer.source, own.source) && (enters || std::ranges::any_of(outer.targets, reaches))) {
                const bool may_be_same = outer.maker == kNone || own.maker == kNone || outer.maker == own.maker;
                (may_be_same ? likely : possible).push_back(index);
            }
        }
        return likely.empty() ? possible : likely;
    }

    /// Each value has a gate of its own. Where no edge outside goes on from there, a tag names the other end.
    std::uint32_t wall_end(layout::Role role, const Passage& passage, std::uint32_t beside) {
        const bool enters = role == layout::Role::Entry;
        const std::vector<std::uint32_t> outside = continuations(passage, enters);
        if (outside.empty()) {
            return tag(enters ? passage.source : passage.targets[0], enters, beside);
        }
        const auto [at, is_new] = gate_of_.try_emplace({passage.source, passage.maker}, map_.boxes.size());
        if (is_new) {
            const ElementId element = passage.maker != kNone ? passage.maker : passage.source;
            map_.boxes.push_back({.shape = Shape::Stub, .element = element});
            gates_[at->second] = role;
        }
        for (const std::uint32_t index : outside) {
            Passage& outer = outer_->passages[index];
            std::vector<std::uint32_t>& gates = enters ? outer.to_gates : outer.from_gates;
            if (std::ranges::count(gates, at->second) == 0) {
                gates.push_back(at->second);
            }
        }
        return at->second;
    }

    /// The other end may be folded away, so the tag says where that lies.
    std::string tag_text(ElementId other, bool enters) const {
        const std::vector<ElementId> groups = named_groups_around(hierarchy_, other);
        const std::string place =
            groups.empty() ? "" : shorten(place_name(hierarchy_, groups.back()), kLongestTag) + "/";
        return (enters ? "from " : "to ") + place + element_label(hierarchy_, other, kLongestTag);
    }

    std::uint32_t tag(ElementId other, bool enters, std::uint32_t beside) {
        const auto [at, is_new] = tag_of_.try_emplace({other, enters}, 0);
        if (is_new) {
            at->second = diagram_steps::add_marker(map_, Shape::Stub, beside, other, tag_text(other, enters));
        }
        return at->second;
    }

    /// Edges that carry one value share their way to a gate, to a tag, or into a frame.
    void add_crossing(const Crossing& crossing) {
        const Edge& whole = diagram_.edges[crossing.edge];
        const Box& source = diagram_.boxes[whole.from];
        const Box& target = diagram_.boxes[whole.to];
        Passage passage{.source = source.element, .targets = {target.element}, .maker = maker_of(whole)};
        Edge edge = whole;
        edge.from = crossing.from == kNone ? wall_end(layout::Role::Entry, passage, add_box(crossing.to))
                                           : add_box(crossing.from);
        edge.to = crossing.to == kNone ? wall_end(layout::Role::Exit, passage, edge.from) : add_box(crossing.to);
        if (!source.is_element()) {
            map_.boxes[edge.from].lines[0].text = tag_text(source.element, true);
        } else if (!target.is_element()) {
            map_.boxes[edge.to].lines[0].text = tag_text(target.element, false);
        }
        if (crossing.to != whole.to) {
            const auto [at, is_new] =
                shared_.try_emplace({passage.source, passage.maker, edge.from, edge.to}, map_.edges.size());
            if (!is_new) {
                room_.passages[at->second].targets.push_back(target.element);
                return;
            }
            edge.label.clear();
        }
        passage.is_last = !gates_.contains(edge.to) && map_.boxes[edge.to].shape != Shape::Cluster;
        room_.passages.push_back(std::move(passage));
        map_.edges.push_back(std::move(edge));
    }

    /// The edge into the upper stub stands for all the edges that were cut at its box.
    void cut_long_edges() {
        std::vector<std::uint32_t> starts;
        std::ranges::transform(map_.edges, std::back_inserter(starts), &Edge::from);
        diagram_steps::cut_into_stubs(map_);
        std::unordered_map<std::uint32_t, Passage> cut_at;
        for (std::size_t index = 0; index < starts.size(); ++index) {
            if (map_.edges[index].from != starts[index]) {
                Passage& all = cut_at[starts[index]];
                const Passage& one = room_.passages[index];
                all.source = map_.boxes[starts[index]].element;
                all.targets.insert(all.targets.end(), one.targets.begin(), one.targets.end());
            }
        }
        for (Edge& edge : std::span(map_.edges).subspan(starts.size())) {
            edge.color = map_.theme().edge;
            room_.passages.push_back(cut_at.at(edge.from));
        }
    }

    void make_level() {
        const LayoutGraph graph = layout_graph(map_);
        room_.level.widest = graph.widest;
        for (std::uint32_t index = 0; index < graph.boxes.size(); ++index) {
            const LayoutBox& box = graph.boxes[index];
            if (const auto gate = gates_.find(index); gate != gates_.end()) {
                room_.level.nodes.push_back({{}, gate->second});
            } else if (box.is_cluster) {
                room_.level.nodes.push_back({box.size, layout::Role::Cluster});
            } else {
                room_.level.nodes.push_back({box.size, box.is_round ? layout::Role::Ellipse : layout::Role::Box});
            }
        }
        for (const LayoutEdge& edge : graph.edges) {
            room_.level.edges.push_back(
                {.from = edge.from, .to = edge.to, .position = edge.position, .label = edge.label});
        }
    }

    Room& room_;
    Diagram& map_;
    Room* outer_;
    const Diagram& diagram_;
    const Hierarchy& hierarchy_;
    std::vector<std::uint32_t> arriving_;  ///< the passages of the outer room that end at this group
    std::vector<std::uint32_t> leaving_;
    std::unordered_map<std::uint32_t, std::uint32_t> box_of_;           ///< by box of the diagram
    std::map<std::pair<ElementId, ElementId>, std::uint32_t> gate_of_;  ///< by source and maker
    std::map<std::uint32_t, layout::Role> gates_;                       ///< by box
    std::map<std::pair<ElementId, bool>, std::uint32_t> tag_of_;
    std::map<std::tuple<ElementId, ElementId, std::uint32_t, std::uint32_t>, std::size_t> shared_;
};

}  // namespace

void furnish(Room& room, Room* outer, const Diagram& diagram, const RoomContents& contents, bool has_stubs) {
    Furnisher(room, outer, diagram).run(contents, has_stubs);
}

Box plain_frame(const Diagram& diagram, ElementId group) {
    const Theme& theme = diagram.theme();
    return {.shape = Shape::Cluster,
            .element = group,
            .lines = {{element_label(diagram.hierarchy(), group, kLongestPlainTitle), kSmallFont}},
            .paint = {theme.paper, theme.plain().stroke, theme.faint_ink},
            .is_dashed = true};
}

}  // namespace opscope
