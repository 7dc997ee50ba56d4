#include "formats/dumps/debugprint_line.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace opscope::dumps {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

struct Id {
    std::size_t start;
    std::size_t end;
    std::string_view text;
};

/// The next " [id A]", or " [@A]" in the oldest style.
std::optional<Id> next_id(std::string_view text, std::size_t from) {
    const auto is_in_id = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter == ',' || letter == ' ';
    };
    for (std::size_t start = text.find(" [", from); start != kNowhere; start = text.find(" [", start + 1)) {
        for (const std::string_view opening : {" [id ", " [@"}) {
            if (!text.substr(start).starts_with(opening)) {
                continue;
            }
            const std::string_view rest = text.substr(start + opening.size());
            const std::string_view id(rest.begin(), std::ranges::find_if_not(rest, is_in_id));
            if (!id.empty() && rest.substr(id.size()).starts_with(']')) {
                return Id{start, start + opening.size() + id.size() + 1, id};
            }
        }
    }
    return std::nullopt;
}

/// Whether the text begins with something that one of the options prints after a label.
bool starts_field(std::string_view text) {
    const std::string_view word = text.substr(0, text.find(' '));
    // A number before the type is the end of a name.
    const bool is_order = parse_integer(word) && !starts_with_any(text.substr(word.size()), {" <", " shape=("});
    return is_order || starts_with_any(text, {"'", "shape=(", "a={", "d={", "v={", "->", "-->", "clients:", "[None]",
                                              "[array(", "(n_steps)", "(outer_", "(inner_"});
}

/// A name may itself hold "[id Z]", so the id is the first that a field, or nothing, follows.
bool may_follow_id(std::string_view text) {
    const bool is_storage = text.starts_with('[') && !starts_with_any(text, {"[id ", "[@"});
    return text.empty() || is_storage || starts_with_any(text, {"<", "("}) || starts_field(text);
}

/// With no id to end it, a label ends at a type, or at another field that stands outside all brackets.
std::size_t label_length(std::string_view text) {
    int depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string_view rest = text.substr(at + 1);
        if (contains("([{", text.substr(at, 1))) {
            ++depth;
        } else if (contains(")]}", text.substr(at, 1))) {
            --depth;
        } else if (text[at] == ' ') {
            const bool is_type =
                rest.size() > 1 && rest[0] == '<' && std::isalpha(static_cast<unsigned char>(rest[1])) != 0;
            if (is_type || (depth <= 0 && starts_field(rest))) {
                return at;
            }
        }
    }
    return text.size();
}

std::string_view take_type(std::string_view& rest) {
    int depth = 0;
    for (std::size_t at = 0; rest.starts_with('<') && at < rest.size(); ++at) {
        if (rest[at] == '<') {
            ++depth;
        } else if (rest[at] == '>') {
            --depth;
        }
        if (depth == 0) {
            const std::string_view type = rest.substr(1, at - 1);
            rest = trim(rest.substr(at + 1));
            return type;
        }
    }
    return {};
}

/// Takes "key(...)" off the front if it is there, and gives what follows the key.
std::string_view take_field(std::string_view& rest, std::string_view key, char last) {
    const std::size_t end = rest.find(last);
    if (!rest.starts_with(key) || end == kNowhere) {
        return {};
    }
    const std::string_view value = rest.substr(key.size(), end + 1 - key.size());
    rest = trim(rest.substr(end + 1));
    return value;
}

void parse_fields(std::string_view rest, Line& line) {
    rest = trim(rest.substr(0, rest.find("clients:[")));
    line.type = take_type(rest);
    line.shape = take_field(rest, "shape=", ')');
    take_field(rest, "a=", '}');
    if (const std::size_t close = rest.rfind('\''); rest.starts_with('\'') && close > 0) {
        line.name = rest.substr(1, close - 1);
        rest = trim(rest.substr(close + 1));
    }
    take_field(rest, "d=", '}');
    take_field(rest, "v=", '}');
    line.order = parse_integer(rest.substr(0, rest.find(' ')));
    if (const std::size_t arrow = rest.find("--> "); arrow != kNowhere) {
        const std::string_view times = trim(rest.substr(arrow + 4));
        line.seconds = parse_real(times.substr(0, times.find('s')));
    }
    if (const auto outer = next_id(rest, 0)) {
        line.outer_id = outer->text;
    }
}

std::optional<Role> role_of_mark(std::string_view text) {
    if (starts_with_any(text, {">", "←"})) {
        return Role::InnerOutput;
    }
    if (starts_with_any(text, {"|", "│", "├", "└", "─"})) {
        return Role::Operand;
    }
    return text.starts_with("→") ? std::optional(Role::Input) : std::nullopt;
}

/// Aesara marks an input with a hyphen, with which a negative constant begins too.
bool starts_aesara_input(std::string_view text) {
    const std::string_view word = text.substr(0, text.find(' '));
    return word.size() > 1 && word[0] == '-' && word[1] != '-' && !parse_real(word);
}

}  // namespace

Line parse_prefix(std::string_view text) {
    Line line;
    while (true) {
        if (const auto role = role_of_mark(text)) {
            line.role = line.role == Role::Root ? *role : Role::Operand;
        } else if (line.role == Role::Root && starts_aesara_input(text)) {
            line.role = Role::Input;
        } else if (!starts_with_any(text, {" ", "\t", "\xc2\xa0"})) {
            break;
        }
        text.remove_prefix(utf8_length(text));
        ++line.column;
    }
    line.label = trim(text);
    return line;
}

std::optional<Line> parse_line(std::string_view text) {
    Line line = parse_prefix(text);
    const std::string_view rest = line.label;
    for (auto id = next_id(rest, 0); id; id = next_id(rest, id->end)) {
        if (may_follow_id(trim(rest.substr(id->end)))) {
            line.label = rest.substr(0, id->start);
            line.id = id->text;
            parse_fields(rest.substr(id->end), line);
            return line;
        }
    }
    return std::nullopt;
}

Line parse_line_without_id(std::string_view text) {
    Line line = parse_prefix(text);
    const std::size_t length = label_length(line.label);
    parse_fields(line.label.substr(length), line);
    line.label = trim(line.label.substr(0, length));
    return line;
}

OutputLabel split_output(std::string_view label) {
    const std::size_t dot = label.rfind('.');
    const auto index = dot == kNowhere ? std::nullopt : parse_integer(label.substr(dot + 1));
    if (!index || !std::in_range<std::uint32_t>(*index) || parse_real(label)) {
        return {label};
    }
    return {label.substr(0, dot), static_cast<std::uint32_t>(*index)};
}

}  // namespace opscope::dumps
