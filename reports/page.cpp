#include "reports/page.h"

#include <algorithm>
#include <span>

#include "base/text.h"

namespace opscope {

void Page::add(std::string text) {
    sections_.push_back({std::move(text)});
}

void Page::add_list(std::string opening, std::vector<std::string> items, std::string noun) {
    if (!items.empty()) {
        sections_.push_back({std::move(opening), std::move(items), std::move(noun)});
    }
}

/// The lists take one item each in turn. One that is cut short needs a line to say so.
std::vector<std::size_t> Page::items_that_fit(std::int64_t most_lines) const {
    std::int64_t room = most_lines;
    for (const Section& section : sections_) {
        room -= std::ranges::count(section.opening, '\n') + (section.items.empty() ? 0 : 1);
    }
    std::vector<std::size_t> shown(sections_.size());
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (std::size_t index = 0; index < sections_.size(); ++index) {
            const std::vector<std::string>& items = sections_[index].items;
            if (shown[index] == items.size()) {
                continue;
            }
            const bool is_last = shown[index] + 1 == items.size();
            const std::int64_t needed = std::ranges::count(items[shown[index]], '\n') - (is_last ? 1 : 0);
            if (most_lines == 0 || needed <= room) {
                room -= needed;
                ++shown[index];
                has_grown = true;
            }
        }
    }
    return shown;
}

std::string Page::text(std::int64_t most_lines) const {
    const std::vector<std::size_t> shown = items_that_fit(most_lines);
    std::string text;
    for (std::size_t index = 0; index < sections_.size(); ++index) {
        const Section& section = sections_[index];
        text += section.opening + join(std::span(section.items).first(shown[index]), "");
        if (const auto hidden = static_cast<std::int64_t>(section.items.size() - shown[index]); hidden > 0) {
            text += "  and " + plural(hidden, section.noun) + ", which -v shows\n";
        }
    }
    return text;
}

}  // namespace opscope
