#pragma once

#include <vector>

#include "diagram/diagram.h"
#include "diagram/layout/level.h"

// The inside of every group as a small picture of its own, from which the HTML page puts any choice of folds together.
namespace opscope {

/// The part of one or more edges that lies in one room.
struct Passage {
    ElementId source = kNone;        ///< where it starts, which may be outside the room
    std::vector<ElementId> targets;  ///< where it ends
    ElementId maker = kNone;         ///< the innermost card in the source that it comes from; kNone for several
    /// Where it meets a group, the gates in that group's room through which it goes on.
    std::vector<std::uint32_t> from_gates;
    std::vector<std::uint32_t> to_gates;
    bool is_last = true;  ///< it ends at a card, and not at a gate or at a frame that is always open
};

/// The inside of one group, or the top level, with all groups in it folded.
struct Room {
    ElementId group = kNone;
    Box frame;    ///< what is drawn around it
    Diagram map;  ///< only its boxes and edges. The box of a gate is not drawn, and its element makes what passes
    std::vector<Passage> passages;  ///< by edge
    layout::Level level;            ///< its nodes are the boxes, and its edges the edges
    layout::Plan plan;
};

struct Atlas {
    std::vector<Room> rooms;             ///< the top level first, and each before those inside it
    std::vector<std::uint32_t> room_of;  ///< by element: the room that it opens to, or kNone
    /// By element: the one whose box shows it when all is open.
    std::vector<ElementId> drawn_as;
    /// Only the legend and its key, which cover all rooms.
    Diagram explanation;
};

/// Takes its colours and its repeats from `first`, and shows the groups that have no frame there as it does.
/// Throws Cancelled.
Atlas make_atlas(const Diagram& first, const Progress& progress = {});

}  // namespace opscope
