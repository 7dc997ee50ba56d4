#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "diagram/font.h"
#include "diagram/geometry.h"
#include "paint/cairo_objects.h"

namespace opscope {

/// The TrueType files of `kFontFamily`, which are inside the program.
std::string_view regular_font_file();
std::string_view bold_font_file();

/// A line of text whose letters simply follow one another, from left to right.
struct PlainLine {
    std::string_view text;
    std::vector<cairo_glyph_t> glyphs;  ///< from the start of the baseline
    double width = 0;
};

/// The bundled font at one size and weight. It asks nothing of the machine.
class BundledFont {
public:
    /// `scale` is the number of the surface's units for each of the diagram's.
    BundledFont(Font font, double scale);

    /// Absent if the font lacks a character, or if the script joins, stacks or reorders its letters.
    std::optional<PlainLine> set(std::string_view text) const;

    /// Draws in the context's colour. `start` is on the baseline.
    void draw(cairo_t* context, Point start, const PlainLine& line);

private:
    /// A glyph's coverage of the pixels, for one position within a pixel.
    const CairoSurface& stamp(std::uint64_t glyph, int step);

    double scale_;
    Owned<cairo_scaled_font_t, cairo_scaled_font_destroy> font_;
    std::map<std::pair<std::uint64_t, int>, CairoSurface> stamps_;
};

}  // namespace opscope
