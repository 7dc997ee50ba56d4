#include "base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>

namespace opscope {
namespace {

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

template <class Real>
std::string shortest(Real value) {
    if (std::isnan(value)) {
        return "nan";
    }
    std::array<char, 40> buffer{};
    std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr);
    if (text.find_first_of(".n") == std::string::npos) {
        text.insert(std::min(text.find('e'), text.size()), ".0");
    }
    return text;
}

std::string three_digits(double value) {
    std::array<char, 400> buffer{};
    int decimals = 2;
    for (const double longer : {9.995, 99.95}) {
        decimals -= std::fabs(value) >= longer ? 1 : 0;
    }
    return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::fixed, decimals).ptr};
}

std::size_t edit_distance(std::string_view first, std::string_view second) {
    std::vector<std::size_t> row(second.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : first) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replaced = diagonal + (letter == second[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

/// C0 and C1 controls, line and paragraph separators, direction overrides, and the two characters that XML forbids.
bool is_control(std::string_view character) {
    if (character.size() == 1) {
        return character[0] < ' ' || character[0] == '\x7f';
    }
    const auto last = static_cast<unsigned char>(character.back());
    return (character.starts_with("\xc2") && last < 0xA0) ||
           (character.starts_with("\xe2\x80") && last >= 0xA8 && last <= 0xAE) ||
           (character.starts_with("\xe2\x81") && last >= 0xA6 && last <= 0xA9) ||
           (character.starts_with("\xef\xbf") && last >= 0xBE);
}

}  // namespace

std::string_view trim(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::string to_lower(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return lower;
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    return parse_number<std::int64_t>(text);
}

std::optional<double> parse_real(std::string_view text) {
    return parse_number<double>(text);
}

std::string format_real(double value) {
    return shortest(value);
}

std::string format_real(float value) {
    return shortest(value);
}

std::string format_seconds(double seconds) {
    if (seconds == 0) {
        return "0 s";
    }
    for (const char* unit : {" s", " ms", " µs"}) {
        if (std::fabs(seconds) >= 0.9995) {
            return three_digits(seconds) + unit;
        }
        seconds *= 1000;
    }
    return three_digits(seconds) + " ns";
}

std::string format_bytes(std::int64_t bytes) {
    auto size = static_cast<double>(bytes);
    if (std::fabs(size) < 1024) {
        return std::to_string(bytes) + " B";
    }
    for (const char* unit : {" KiB", " MiB", " GiB"}) {
        size /= 1024;
        if (std::fabs(size) < 1024) {
            return three_digits(size) + unit;
        }
    }
    return three_digits(size / 1024) + " TiB";
}

std::string format_count(std::int64_t count) {
    std::string text = std::to_string(count);
    for (auto at = std::ssize(text) - 3; at > (count < 0 ? 1 : 0); at -= 3) {
        text.insert(static_cast<std::size_t>(at), 1, ',');
    }
    return text;
}

std::string plural(std::int64_t count, std::string_view noun) {
    return format_count(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::size_t utf8_length(std::string_view text) {
    const auto byte = [&](std::size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U; };
    const unsigned lead = byte(0);
    if (lead < 0x80) {
        return text.empty() ? 0 : 1;
    }
    if (lead < 0xC2 || lead > 0xF4) {
        return 0;
    }
    const auto length = static_cast<std::size_t>(std::countl_one(static_cast<std::uint8_t>(lead)));
    for (std::size_t at = 1; at < length; ++at) {
        if ((byte(at) & 0xC0U) != 0x80) {
            return 0;
        }
    }
    const bool overlong = (lead == 0xE0 && byte(1) < 0xA0) || (lead == 0xF0 && byte(1) < 0x90);
    const bool no_character = (lead == 0xED && byte(1) >= 0xA0) || (lead == 0xF4 && byte(1) >= 0x90);
    return overlong || no_character ? 0 : length;
}

bool is_utf8(std::string_view text) {
    while (const std::size_t length = utf8_length(text)) {
        text.remove_prefix(length);
    }
    return text.empty();
}

void append_utf8(std::string& text, char32_t code) {
    constexpr std::array<char32_t, 3> kNeedsOneMore{0x80, 0x800, 0x10000};
    const auto extra = static_cast<unsigned>(std::ranges::upper_bound(kNeedsOneMore, code) - kNeedsOneMore.begin());
    constexpr std::array<unsigned, 4> kLeads{0, 0xC0, 0xE0, 0xF0};
    text += static_cast<char>(kLeads[extra] | code >> (6 * extra));
    for (unsigned part = extra; part-- > 0;) {
        text += static_cast<char>(0x80U | ((code >> (6 * part)) & 0x3FU));
    }
}

std::string printable(std::string_view text) {
    constexpr std::string_view kDigits = "0123456789abcdef";
    std::string shown;
    shown.reserve(text.size());
    while (!text.empty()) {
        const std::size_t length = utf8_length(text);
        const std::string_view character = text.substr(0, std::max<std::size_t>(length, 1));
        if (length > 0 && !is_control(character)) {
            shown += character;
        } else if (character == "\n" || character == "\t") {
            shown += character == "\n" ? "\\n" : "\\t";
        } else {
            for (const unsigned char byte : character) {
                shown += {'\\', 'x', kDigits[byte >> 4U], kDigits[byte & 15U]};
            }
        }
        text.remove_prefix(character.size());
    }
    return shown;
}

std::string shorten(std::string_view text, std::size_t characters) {
    std::size_t at = 0;
    std::size_t last = 0;
    for (std::size_t count = 0; count < characters && at < text.size(); ++count) {
        last = at;
        at += std::max<std::size_t>(utf8_length(text.substr(at)), 1);
    }
    return at == text.size() ? std::string(text) : std::string(text.substr(0, last)) + "…";
}

std::string quoted(std::string_view text) {
    return "'" + printable(shorten(text, 100)) + "'";
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates) {
    std::string_view nearest;
    std::size_t least = std::min(std::max<std::size_t>(2, word.size() / 3) + 1, std::max<std::size_t>(word.size(), 1));
    const std::string lower = to_lower(word.substr(0, 100));
    for (const std::string_view candidate : candidates) {
        if (const std::size_t distance = edit_distance(lower, to_lower(candidate.substr(0, 100))); distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest.empty() ? "" : "; did you mean " + quoted(nearest) + "?";
}

}  // namespace opscope
