#include "reports/table.h"

#include <algorithm>
#include <span>

#include "base/text.h"

namespace opscope {
namespace {

std::size_t characters(std::string_view text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; }));
}

}  // namespace

std::string Table::text(std::size_t most) const {
    const std::span shown = std::span(rows_).first(most == 0 ? rows_.size() : std::min(most + 1, rows_.size()));
    std::vector<std::size_t> widths(alignment_.size());
    for (std::size_t column = 0; column < widths.size(); ++column) {
        for (const auto& row : shown.subspan(1)) {
            widths[column] = std::max(widths[column], characters(row[column]));
        }
        if (widths[column] > 0) {
            widths[column] = std::max(widths[column], characters(shown[0][column]));
        }
    }
    std::string text;
    for (const auto& row : shown) {
        for (std::size_t column = 0; column < widths.size(); ++column) {
            if (widths[column] == 0) {
                continue;
            }
            const std::string padding(widths[column] - characters(row[column]), ' ');
            text += "  " + (alignment_[column] == 'r' ? padding + row[column] : row[column] + padding);
        }
        text.resize(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    const auto hidden = static_cast<std::int64_t>(rows_.size() - shown.size());
    return hidden > 0 ? text + "  and " + format_count(hidden) + " more\n" : text;
}

}  // namespace opscope
