#pragma once

#include "diagram/canvas.h"
#include "diagram/diagram.h"

// How each part of a laid-out diagram looks.
namespace opscope {

/// A line around the box, `margin` away from it.
void draw_ring(Canvas& canvas, const Diagram& diagram, std::uint32_t box, double margin, const Pen& pen);
/// Where the plus or minus of a group is.
Rect fold_sign_of(const Diagram& diagram, std::uint32_t box);
void draw_badge(Canvas& canvas, Point centre, std::string_view text, Color color, const Theme& theme);
/// The box's own badge, if it has one.
void draw_badge(Canvas& canvas, const Diagram& diagram, std::uint32_t box);

Pen halo_pen(const Theme& theme);
void draw_arrow(Canvas& canvas, const Route& route, const Pen& pen);

/// Draws the given boxes and edges in the right order; the boxes must be in rising order.
void draw_parts(Canvas& canvas, const Diagram& diagram, std::span<const std::uint32_t> boxes,
                std::span<const std::uint32_t> edges, bool with_text = true);

}  // namespace opscope
