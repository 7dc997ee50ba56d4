#pragma once

#include "diagram/diagram.h"

// The numbers of findings on boxes. A badge lies inside its box, in room of its own, so it covers no text.
namespace opscope {

inline constexpr Font kBadgeFont{11, true};

/// Gives each box the numbers of the findings that show in it, and in no box inside it.
void add_badges(Diagram& diagram);

/// "2", "1,3" or "1–4,7" for indices in rising order. A "+" stands for what is too long to write.
std::string badge_text(std::span<const std::uint32_t> findings);

Size badge_size(std::string_view text);
/// What the badge adds to the width of the box; 0 if it has none.
double badge_room(const Box& box);
/// Only for a box that has a badge.
Rect badge_rect(const Diagram& diagram, std::uint32_t box);

}  // namespace opscope
