// Opens the graph one level at a time, and cuts each diagram into the rooms that it newly shows.
#include "diagram/atlas.h"

#include <algorithm>

#include "diagram/room.h"

namespace opscope {
namespace {

/// A list that is no longer is shown whole, and not in pieces.
constexpr std::size_t kMostInOneRoom = 120;
/// The rooms share the effort that the layout spends on one picture of so many boxes.
constexpr double kBoxesOfFullEffort = 100;

class AtlasMaker {
public:
    AtlasMaker(const Diagram& first, const Progress& progress)
        : subject_(first.subject), hierarchy_(first.hierarchy()), progress_(progress), view_(first.view) {
        view_.focus.reset();
        view_.stubs = false;
        view_.hottest = first.hottest;
        has_stubs_ = first.view.stubs;
    }

    Atlas run() {
        find_dissolved();
        view_.is_open = is_dissolved_;
        atlas_.room_of.assign(hierarchy_.elements.size(), kNone);
        atlas_.explanation = {.subject = subject_, .view = {.theme = view_.theme}};
        for (bool has_folds = true; has_folds;) {
            progress_.report("Laying out");
            const Diagram round = describe(subject_, view_);
            add_rooms(round);
            add_to_legend(round);
            has_folds = open_next_level(round);
            if (!has_folds) {
                note_where_drawn(round);
            }
        }
        lay_out_rooms();
        return std::move(atlas_);
    }

private:
    static bool is_list(const Element& element) {
        return element.is_group && (element.group == GroupKind::Stretch || element.group == GroupKind::Wrapper ||
                                    element.group == GroupKind::Series);
    }

    /// Groups that are never folded and have no frame. What they hold lies in the room around them.
    void find_dissolved() {
        const Diagram shown = choose_boxes(subject_, view_);
        std::vector<bool> has_box(hierarchy_.elements.size());
        for (const Box& box : shown.boxes) {
            has_box[box.element] = has_box[box.element] || box.is_element();
        }
        const std::vector<std::size_t> listed = listed_boxes(shown);
        std::vector<bool> is_unfolded(hierarchy_.elements.size());
        is_dissolved_.resize(hierarchy_.elements.size());
        for (ElementId id = 0; id < is_unfolded.size(); ++id) {
            const Element& element = hierarchy_.elements[id];
            if (element.parent == kNone || is_unfolded[element.parent]) {
                const bool is_open = shown.view.is_open[id] || element.group == GroupKind::Plate;
                is_unfolded[id] = element.is_group && is_open;
                is_dissolved_[id] = is_unfolded[id] && !has_box[id];
            } else {
                is_dissolved_[id] = is_list(element) && listed[element.parent] <= kMostInOneRoom;
            }
        }
    }

    /// By group: its boxes if all the lists in it are written out.
    std::vector<std::size_t> listed_boxes(const Diagram& shown) const {
        std::vector<std::size_t> count(hierarchy_.elements.size());
        for (auto id = static_cast<ElementId>(count.size()); id-- > 0;) {
            const Element& element = hierarchy_.elements[id];
            if (element.parent != kNone && shown.stand_in[id] == id) {
                count[element.parent] += is_list(element) ? count[id] : 1;
            }
        }
        return count;
    }

    /// The group whose room holds the element; kNone for the top level.
    ElementId home_of(ElementId id) const {
        ElementId home = hierarchy_.elements[id].parent;
        while (home != kNone && is_dissolved_[home]) {
            home = hierarchy_.elements[home].parent;
        }
        return home;
    }

    std::uint32_t room_index(ElementId group) const { return group == kNone ? 0 : atlas_.room_of[group]; }

    /// By box. A stub lies beside the box at the other end of its edge.
    std::vector<ElementId> homes_of_boxes(const Diagram& round) const {
        std::vector<ElementId> homes;
        for (const Box& box : round.boxes) {
            homes.push_back(home_of(box.element));
        }
        for (const Edge& edge : round.edges) {
            if (!round.boxes[edge.from].is_element()) {
                homes[edge.from] = homes[edge.to];
            } else if (!round.boxes[edge.to].is_element()) {
                homes[edge.to] = homes[edge.from];
            }
        }
        return homes;
    }

    void start_room(ElementId group, const Diagram& round) {
        if (group == kNone || atlas_.room_of[group] != kNone) {
            return;
        }
        start_room(home_of(group), round);
        atlas_.room_of[group] = static_cast<std::uint32_t>(atlas_.rooms.size());
        const Box& own = round.boxes[round.box_of[group]];
        const bool has_frame = own.element == group && own.shape == Shape::Cluster;
        atlas_.rooms.push_back({.group = group, .frame = has_frame ? own : plain_frame(round, group)});
    }

    void add_rooms(const Diagram& round) {
        const std::size_t first = atlas_.rooms.size();
        atlas_.rooms.resize(std::max<std::size_t>(first, 1));
        const std::vector<ElementId> homes = homes_of_boxes(round);
        for (const ElementId home : homes) {
            start_room(home, round);
        }
        std::vector<RoomContents> contents(atlas_.rooms.size() - first);
        for (std::uint32_t box = 0; box < homes.size(); ++box) {
            if (room_index(homes[box]) >= first) {
                contents[room_index(homes[box]) - first].boxes.push_back(box);
            }
        }
        for (std::uint32_t edge = 0; edge < round.edges.size(); ++edge) {
            for (const auto& [group, crossing] : crossings_of(round, edge, homes)) {
                if (room_index(group) >= first) {
                    contents[room_index(group) - first].crossings.push_back(crossing);
                }
            }
        }
        for (std::size_t index = first; index < atlas_.rooms.size(); ++index) {
            Room& room = atlas_.rooms[index];
            Room* outer = index == 0 ? nullptr : &atlas_.rooms[room_index(home_of(room.group))];
            furnish(room, outer, round, contents[index - first], has_stubs_);
        }
    }

    /// The rooms that an edge passes, each by its group.
    std::vector<std::pair<ElementId, Crossing>> crossings_of(const Diagram& round, std::uint32_t edge,
                                                             const std::vector<ElementId>& homes) const {
        std::vector<std::pair<ElementId, Crossing>> crossings;
        std::uint32_t from = round.edges[edge].from;
        std::uint32_t to = round.edges[edge].to;
        ElementId from_home = homes[from];
        ElementId to_home = homes[to];
        // A room comes after the one around it, so the later of two cannot hold the other.
        while (from_home != to_home) {
            if (room_index(from_home) > room_index(to_home)) {
                crossings.push_back({from_home, {edge, from, kNone}});
                from = round.box_of[from_home];
                from_home = home_of(from_home);
            } else {
                crossings.push_back({to_home, {edge, kNone, to}});
                to = round.box_of[to_home];
                to_home = home_of(to_home);
            }
        }
        crossings.push_back({from_home, {edge, from, to}});
        return crossings;
    }

    void add_to_legend(const Diagram& round) {
        std::vector<LegendEntry>& legend = atlas_.explanation.legend;
        for (const LegendEntry& entry : round.legend) {
            if (std::ranges::count(legend, entry.text, &LegendEntry::text) == 0) {
                legend.push_back(entry);
            }
        }
        atlas_.explanation.key = round.key;
    }

    /// Families open last, or each of their members would have a line of its own through every room.
    bool open_next_level(const Diagram& round) {
        std::vector<ElementId> groups;
        std::vector<ElementId> families;
        for (const Box& box : round.boxes) {
            if (box.shape == Shape::Folded && !view_.is_open[box.element]) {
                const bool is_family = hierarchy_.elements[box.element].group == GroupKind::Family;
                (is_family ? families : groups).push_back(box.element);
            }
        }
        for (const ElementId id : groups.empty() ? families : groups) {
            view_.is_open[id] = true;
        }
        return !groups.empty() || !families.empty();
    }

    void note_where_drawn(const Diagram& whole) {
        for (ElementId id = 0; id < hierarchy_.elements.size(); ++id) {
            const ElementId shown = whole.stand_in[id];
            const std::uint32_t box = whole.box_of[id];
            const ElementId of_box = box == kNone ? kNone : whole.boxes[box].element;
            atlas_.drawn_as.push_back(atlas_.room_of[shown] != kNone ? shown : of_box);
        }
    }

    void lay_out_rooms() {
        double boxes = 0;
        for (const Room& room : atlas_.rooms) {
            boxes += static_cast<double>(room.map.boxes.size());
        }
        for (Room& room : atlas_.rooms) {
            progress_.report("Laying out");
            if (!room.level.nodes.empty()) {
                const double share = static_cast<double>(room.map.boxes.size()) / std::max(boxes, kBoxesOfFullEffort);
                room.plan = layout::lay_out_level(room.level, share, progress_);
            }
        }
    }

    std::shared_ptr<const Subject> subject_;
    const Hierarchy& hierarchy_;
    const Progress& progress_;
    View view_;
    bool has_stubs_ = true;
    std::vector<bool> is_dissolved_;
    Atlas atlas_;
};

}  // namespace

Atlas make_atlas(const Diagram& first, const Progress& progress) {
    return AtlasMaker(first, progress).run();
}

}  // namespace opscope
