#include "diagram/font.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/text.h"

namespace opscope {
namespace {

/// Hundredths of the font's size, for the characters from space to tilde.
using Advances = std::array<std::uint8_t, 95>;
constexpr Advances kRegular{32, 41, 46, 84, 64, 96, 78, 28, 40, 40, 50, 84, 32, 37,  32, 34, 64, 64, 64,
                            64, 64, 64, 64, 64, 64, 64, 34, 34, 84, 84, 84, 54, 100, 69, 69, 70, 78, 64,
                            58, 78, 76, 30, 30, 66, 56, 87, 75, 79, 61, 79, 70, 64,  62, 74, 69, 99, 69,
                            62, 69, 40, 34, 40, 84, 50, 50, 62, 64, 55, 64, 62, 36,  64, 64, 28, 28, 58,
                            28, 98, 64, 62, 64, 64, 42, 53, 40, 64, 60, 82, 60, 60,  53, 64, 34, 64, 84};
constexpr Advances kBold{35, 46,  53, 84, 70, 101, 88, 31,  46, 46, 53, 84, 38, 42,  38, 37, 70, 70,  70,
                         70, 70,  70, 70, 70, 70,  70, 40,  40, 84, 84, 84, 59, 100, 78, 77, 74, 84,  69,
                         69, 83,  84, 38, 38, 78,  64, 100, 84, 86, 74, 86, 78, 73,  69, 82, 78, 111, 78,
                         73, 73,  46, 37, 46, 84,  50, 50,  68, 72, 60, 72, 68, 44,  72, 72, 35, 35,  67,
                         35, 105, 72, 69, 72, 72,  50, 60,  48, 72, 66, 93, 65, 66,  59, 72, 37, 72,  84};

/// Takes the first character off the text.
double take_advance(std::string_view& text, Font font) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::size_t length = lead < 0x80 ? 1 : std::max<std::size_t>(utf8_length(text), 1);
    text.remove_prefix(length);
    if (lead >= ' ' && lead <= '~') {
        return (font.is_bold ? kBold : kRegular)[lead - ' '] * font.pixels / 100.0;
    }
    return (length == 2 ? 0.74 : 1.02) * font.pixels;
}

}  // namespace

double text_width(std::string_view text, Font font) {
    double width = 0;
    while (!text.empty()) {
        width += take_advance(text, font);
    }
    return width;
}

std::vector<std::string> wrap_text(std::string_view text, Font font, double width) {
    std::vector<std::string> lines;
    while (!text.empty()) {
        std::string_view rest = text;
        std::size_t fits = 0;
        std::size_t pause = 0;
        bool has_late_space = false;
        for (double used = 0; !rest.empty();) {
            const char first = rest[0];
            used += take_advance(rest, font);
            if (used > width && fits > 0) {
                break;
            }
            fits = text.size() - rest.size();
            const bool is_late = used > width / 2;
            has_late_space = has_late_space || (first == ' ' && is_late);
            if (first == ' ' || ((first == '/' || first == '(') && is_late && !has_late_space)) {
                pause = fits;
            }
        }
        const std::size_t cut = fits < text.size() && pause > 0 ? pause : fits;
        lines.emplace_back(text.substr(0, cut));
        text.remove_prefix(cut);
    }
    return lines;
}

}  // namespace opscope
