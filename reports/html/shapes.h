#pragma once

#include "reports/html/parts.h"

// What the other pictures draw, as lists of shapes for the page's script to place. See resources/page/shapes.js.
namespace opscope::html {

/// To a tenth of a pixel.
double rounded(double length);

/// From the box's top left corner.
Json box_shapes(const Room& room, std::uint32_t box);

/// An outline that stretches, a title that moves, and what hangs on the top right corner.
Json frame_shapes(const Room& room);

/// The pens of an edge, and its arrowhead and label from the middle of the top of the box that it ends at.
Json edge_shapes(const Room& room, std::uint32_t edge);

Json legend_shapes(const Diagram& diagram);

}  // namespace opscope::html
