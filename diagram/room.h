#pragma once

#include "diagram/atlas.h"

namespace opscope {

/// The way of an edge through one room, between boxes of the diagram. kNone stands for the room's wall.
struct Crossing {
    std::uint32_t edge = 0;
    std::uint32_t from = kNone;
    std::uint32_t to = kNone;
};

/// What a diagram has in one room.
struct RoomContents {
    std::vector<std::uint32_t> boxes;
    std::vector<Crossing> crossings;
};

/// Copies the contents into the room, and joins its gates to the passages of the room around it, if there is one.
void furnish(Room& room, Room* outer, const Diagram& diagram, const RoomContents& contents, bool has_stubs);

/// A frame for a group that has none in a picture, so that it can be folded again.
Box plain_frame(const Diagram& diagram, ElementId group);

}  // namespace opscope
