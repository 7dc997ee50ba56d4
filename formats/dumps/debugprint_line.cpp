#include "formats/dumps/debugprint_line.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace opscope::dumps {
namespace {

constexpr auto kNowhere = std::string_view::npos;

struct Id {
    std::size_t start;
    std::size_t end;
    std::string_view text;
};

std::optional<Id> next_id(std::string_view text, std::size_t from) {
    for (std::size_t at = from; (at = text.find(" [", at)) != kNowhere; ++at) {
        const std::string_view rest = text.substr(at + 2);
        const std::size_t skip = rest.starts_with("id ") ? 3 : rest.starts_with('@') ? 1 : 0;
        std::size_t close = skip;
        while (skip > 0 && close < rest.size() &&
               (std::isalnum(static_cast<unsigned char>(rest[close])) != 0 || contains("_, ", rest.substr(close, 1)))) {
            ++close;
        }
        if (close > skip && rest.substr(close).starts_with(']')) {
            return Id{at, at + 3 + close, rest.substr(skip, close - skip)};
        }
    }
    return std::nullopt;
}

/// A name may itself hold "[id Z]", so the id is the first that a known field, or nothing, follows.
bool starts_fields(std::string_view rest) {
    rest = trim(rest);
    return rest.empty() || contains("<'(0123456789", rest.substr(0, 1)) || rest.starts_with("->") ||
           rest.starts_with("-->") || rest.starts_with("d={") || rest.starts_with("v={");
}

std::string_view take_type(std::string_view& rest) {
    int depth = 0;
    for (std::size_t at = 0; rest.starts_with('<') && at < rest.size(); ++at) {
        depth += rest[at] == '<' ? 1 : rest[at] == '>' ? -1 : 0;
        if (depth == 0) {
            return std::exchange(rest, trim(rest.substr(at + 1))).substr(1, at - 1);
        }
    }
    return {};
}

void parse_fields(std::string_view rest, Line& line) {
    rest = trim(rest);
    line.type = take_type(rest);
    if (const std::size_t close = rest.rfind('\''); rest.starts_with('\'') && close > 0) {
        line.name = rest.substr(1, close - 1);
        line.is_result = true;
        rest = trim(rest.substr(close + 1));
    }
    if (const std::size_t arrow = rest.find("--> "); arrow != kNowhere) {
        const std::string_view times = trim(rest.substr(arrow + 4));
        line.seconds = parse_real(times.substr(0, times.find('s')));
        rest = rest.substr(0, arrow);
    }
    if (const auto outer = next_id(rest, 0)) {
        line.outer_id = outer->text;
    }
    // The order stands after any view and destroy maps, and before a Scan's remark in parentheses.
    rest = trim(rest.substr(rest.rfind('}') + 1));
    line.order = parse_integer(rest.substr(0, rest.find(' ')));
    line.is_result = line.is_result || line.order;
}

}  // namespace

Line parse_prefix(std::string_view text) {
    constexpr std::array<std::string_view, 3> kBlanks{" ", "\t", "\xc2\xa0"};
    constexpr std::array<std::string_view, 7> kBranches{">", "←", "|", "│", "├", "└", "─"};
    Line line;
    const auto begins = [&](std::string_view mark) { return text.starts_with(mark); };
    for (;; ++line.column) {
        const auto* branch = std::ranges::find_if(kBranches, begins);
        if (branch != kBranches.end()) {
            line.inner_output = !line.in_tree && branch - kBranches.begin() < 2;
            line.in_tree = true;
        } else if (std::ranges::none_of(kBlanks, begins)) {
            break;
        }
        text.remove_prefix(utf8_length(text));
    }
    line.label = trim(text);
    return line;
}

std::optional<Line> parse_line(std::string_view text) {
    Line line = parse_prefix(text);
    const std::string_view rest = line.label;
    for (auto id = next_id(rest, 0); id; id = next_id(rest, id->end)) {
        if (starts_fields(rest.substr(id->end))) {
            line.label = rest.substr(0, id->start);
            line.id = id->text;
            parse_fields(rest.substr(id->end), line);
            return line;
        }
    }
    return std::nullopt;
}

}  // namespace opscope::dumps
