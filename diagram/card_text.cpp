#include "diagram/card_text.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"

namespace opscope {
namespace {

constexpr double kCardWidth = 270;
constexpr std::size_t kLongestCardLine = 200;

}  // namespace

void add_line(Box& box, std::string_view text, Font font) {
    // Lines are of even length, and one word is broken only when it is very long.
    const std::string shown = shorten(text, kLongestCardLine);
    const double whole = text_width(shown, font);
    const double even = std::min(whole / std::ceil(whole / kCardWidth + 1e-6) + 60, kCardWidth);
    for (const std::string& line : wrap_text(shown, font, contains(shown, " ") ? even : 1.25 * kCardWidth)) {
        box.lines.push_back({std::string(trim(line)), font});
    }
}

void add_items(Box& box, std::span<const std::string> items, std::string_view separator) {
    std::string line;
    for (const std::string& item : items) {
        const std::string longer = line.empty() ? item : fmt::format("{}{}{}", line, separator, item);
        if (!line.empty() && text_width(longer, kSmallFont) > kCardWidth - 6) {
            add_line(box, line + std::string(trim(separator)));
            line = item;
        } else {
            line = longer;
        }
    }
    add_line(box, line);
}

}  // namespace opscope
