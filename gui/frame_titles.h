#pragma once

#include <span>
#include <vector>

#include "diagram/canvas.h"
#include "diagram/diagram.h"

// Keeps the titles of frames in view when their own are scrolled away, or too small to draw.
namespace opscope {

struct PinnedTitle {
    std::uint32_t box = kNone;
    Rect rect;  ///< in the pixels of the view
};

/// `frames` are boxes in rising order. No two titles overlap, and each lies inside its frame.
std::vector<PinnedTitle> pin_titles(const Diagram& diagram, std::span<const std::uint32_t> frames, const Rect& area,
                                    double scale, bool has_text);

/// On a canvas that counts in the pixels of the view.
void draw_pinned_titles(Canvas& canvas, const Diagram& diagram, std::span<const PinnedTitle> titles);

}  // namespace opscope
