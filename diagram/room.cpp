#include "diagram/room.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "base/text.h"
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
        join_outer_passages();
        if (has_stubs) {
            cut_long_edges();
        }
        make_level();
    }

private:
    struct Gate {
        layout::Role role;
        std::set<std::uint32_t> connections;
        std::set<std::uint32_t> outer_passages;
    };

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

    /// The gate for what comes from `source`. Where no edge outside goes on from there, a tag names the other end.
    std::uint32_t wall_end(layout::Role role, const Edge& edge, std::uint32_t beside) {
        const ElementId source = diagram_.boxes[edge.from].element;
        const ElementId target = diagram_.boxes[edge.to].element;
        const bool enters = role == layout::Role::Entry;
        std::vector<std::uint32_t> outside;
        for (const std::uint32_t index : enters ? arriving_ : leaving_) {
            const Passage& passage = outer_->passages[index];
            const auto reaches = [&](ElementId end) { return covers(end, target); };
            if (covers(passage.source, source) && (enters || std::ranges::any_of(passage.targets, reaches))) {
                outside.push_back(index);
            }
        }
        if (outside.empty()) {
            return tag(enters ? source : target, enters, beside);
        }
        const auto [at, is_new] = gate_of_.try_emplace(source, static_cast<std::uint32_t>(map_.boxes.size()));
        if (is_new) {
            map_.boxes.push_back({.shape = Shape::Stub, .element = source});
        }
        Gate& gate = gates_.try_emplace(at->second, Gate{role}).first->second;
        gate.connections.insert(edge.connection);
        gate.outer_passages.insert(outside.begin(), outside.end());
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

    /// Edges from one box share their way to a gate, to a tag, or into a frame.
    void add_crossing(const Crossing& crossing) {
        const Edge& whole = diagram_.edges[crossing.edge];
        Edge edge = whole;
        edge.from = crossing.from == kNone ? wall_end(layout::Role::Entry, whole, add_box(crossing.to))
                                           : add_box(crossing.from);
        edge.to = crossing.to == kNone ? wall_end(layout::Role::Exit, whole, edge.from) : add_box(crossing.to);
        const ElementId source = diagram_.boxes[whole.from].element;
        const ElementId target = diagram_.boxes[whole.to].element;
        if (!diagram_.boxes[whole.from].is_element()) {
            map_.boxes[edge.from].lines[0].text = tag_text(source, true);
        } else if (!diagram_.boxes[whole.to].is_element()) {
            map_.boxes[edge.to].lines[0].text = tag_text(target, false);
        }
        if (crossing.to != whole.to) {
            const auto [at, is_new] = shared_.try_emplace({source, edge.from, edge.to}, map_.edges.size());
            if (!is_new) {
                room_.passages[at->second].targets.push_back(target);
                return;
            }
            edge.label.clear();
        }
        const bool is_last = !gates_.contains(edge.to) && map_.boxes[edge.to].shape != Shape::Cluster;
        room_.passages.push_back({.source = source, .targets = {target}, .is_last = is_last});
        map_.edges.push_back(std::move(edge));
    }

    void join_outer_passages() {
        for (const auto& [box, gate] : gates_) {
            for (const std::uint32_t index : gate.outer_passages) {
                Passage& passage = outer_->passages[index];
                (gate.role == layout::Role::Entry ? passage.to_gates : passage.from_gates).push_back(box);
            }
        }
        // Two inputs of one op may come from this group. Each edge then leaves through its own gate.
        for (const std::uint32_t index : leaving_) {
            const Edge& edge = outer_->map.edges[index];
            std::vector<std::uint32_t>& gates = outer_->passages[index].from_gates;
            const auto own = std::ranges::find_if(
                gates, [&](std::uint32_t gate) { return gates_.at(gate).connections.contains(edge.connection); });
            const Shape target = outer_->map.boxes[edge.to].shape;
            if (own != gates.end() && edge.values == 1 && (target == Shape::Card || target == Shape::Ellipse)) {
                gates = {*own};
            }
        }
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
                room_.level.nodes.push_back({{}, gate->second.role});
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
    std::unordered_map<std::uint32_t, std::uint32_t> box_of_;  ///< by box of the diagram
    std::unordered_map<ElementId, std::uint32_t> gate_of_;     ///< by source
    std::map<std::uint32_t, Gate> gates_;                      ///< by box
    std::map<std::pair<ElementId, bool>, std::uint32_t> tag_of_;
    std::map<std::tuple<ElementId, std::uint32_t, std::uint32_t>, std::size_t> shared_;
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
