#include "analysis/outline/numbered_names.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/text.h"

namespace opscope {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kMostNumberRanges = 4;

/// Texts and numbers in turn. The first and the last piece are texts, and may be empty.
std::vector<std::string_view> name_pieces(std::string_view name) {
    std::vector<std::string_view> pieces;
    for (std::size_t start = name.find_first_of(kDigits); start != std::string_view::npos;
         start = name.find_first_of(kDigits)) {
        const std::size_t end = std::min(name.find_first_not_of(kDigits, start), name.size());
        pieces.push_back(name.substr(0, start));
        pieces.push_back(name.substr(start, end - start));
        name.remove_prefix(end);
    }
    pieces.push_back(name);
    return pieces;
}

std::string number_ranges(const std::set<std::string_view>& texts) {
    std::set<std::int64_t> numbers;
    for (const std::string_view text : texts) {
        const auto number = text.size() < 18 ? parse_integer(text) : std::nullopt;
        if (!number) {
            return "*";
        }
        numbers.insert(*number);
    }
    std::vector<std::string> ranges;
    for (const std::int64_t number : numbers) {
        if (!numbers.contains(number - 1)) {
            ranges.push_back(std::to_string(number));
        } else if (!numbers.contains(number + 1)) {
            ranges.back() += "–" + std::to_string(number);
        }
    }
    return ranges.size() > kMostNumberRanges ? "*" : join(ranges, ",");
}

}  // namespace

std::string name_stem(std::string_view name) {
    const std::vector<std::string_view> pieces = name_pieces(name);
    std::string stem;
    for (std::size_t at = 0; at < pieces.size(); at += 2) {
        stem += pieces[at];
        if (at + 1 < pieces.size() && (stem.ends_with('.') || stem.ends_with('_'))) {
            stem.pop_back();
        }
    }
    return stem;
}

std::string merge_names(std::span<const std::string> names) {
    std::vector<std::set<std::string_view>> choices(name_pieces(names.front()).size());
    bool are_alike = true;
    for (const std::string& name : names) {
        const std::vector<std::string_view> pieces = name_pieces(name);
        are_alike &= pieces.size() == choices.size();
        for (std::size_t at = 0; are_alike && at < pieces.size(); ++at) {
            choices[at].insert(pieces[at]);
            are_alike = at % 2 == 1 || choices[at].size() == 1;
        }
    }
    if (!are_alike) {
        return names.front() + " … " + names.back();
    }
    const auto varying = std::ranges::count_if(choices, [](const auto& texts) { return texts.size() > 1; });
    return join(choices, "", [&](const std::set<std::string_view>& texts) {
        if (texts.size() == 1) {
            return std::string(*texts.begin());
        }
        return varying == 1 ? number_ranges(texts) : "*";
    });
}

std::string series_title(std::span<const std::string> names, bool has_namesake) {
    std::string title = merge_names(names);
    const std::vector<std::string_view> pieces = name_pieces(names.front());
    // A number that they all share, as in "stage2.0", is part of the name.
    const bool has_one_number = pieces.size() <= 3 && !name_stem(names.front()).empty();
    if (!has_namesake && has_one_number && names.front() != names.back() &&
        name_stem(names.front()) == name_stem(names.back())) {
        title = name_stem(names.front());
    }
    return title + " ×" + format_count(std::ssize(names));
}

}  // namespace opscope
