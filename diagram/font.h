#pragma once

#include <string>
#include <string_view>
#include <vector>

// Text is measured from a table, not by a font engine, so that every machine gives the same layout.
namespace opscope {

/// The table is for this family. Its letters are wide, so the text also fits in the usual fallbacks.
inline constexpr std::string_view kFontFamily = "DejaVu Sans";

struct Font {
    int pixels = 12;
    bool is_bold = false;

    double line_height() const { return pixels + 2; }
    /// From the top of a line.
    double baseline() const { return 1 + 0.84 * pixels; }
};

inline constexpr Font kLabelFont{12};
inline constexpr Font kTitleFont{12, true};
inline constexpr Font kSmallFont{11};
/// Only the classic style has smaller text.
inline constexpr Font kDetailFont{10};
inline constexpr Font kEdgeFont{9};

double text_width(std::string_view text, Font font);

/// Breaks valid UTF-8 into lines no wider than `width`, after a space, a slash or a bracket where there is one.
std::vector<std::string> wrap_text(std::string_view text, Font font, double width);

}  // namespace opscope
