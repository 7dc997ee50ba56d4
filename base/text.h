#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Small text helpers. None depends on the locale.
namespace opscope {

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string to_lower(std::string_view text);
bool contains(std::string_view text, std::string_view part);

template <class Range, class Show = std::identity>
std::string join(const Range& items, std::string_view separator, Show show = {}) {
    std::string text;
    bool first = true;
    for (const auto& item : items) {
        text += first ? std::string_view() : separator;
        text += std::invoke(show, item);
        first = false;
    }
    return text;
}

/// The whole text as a decimal number.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

/// The shortest text that reads back as the same number; it always shows that it is no integer ("2.0").
std::string format_real(double value);
std::string format_real(float value);
/// "12.3 µs", "1.20 s".
std::string format_seconds(double seconds);
/// "512 B", "64.0 KiB".
std::string format_bytes(std::int64_t bytes);
/// "12,345".
std::string format_count(std::int64_t count);
/// "1 node", "1,200 nodes".
std::string plural(std::int64_t count, std::string_view noun);

/// The length of the valid UTF-8 character that starts the text, or 0.
std::size_t utf8_length(std::string_view text);
bool is_utf8(std::string_view text);
void append_utf8(std::string& text, char32_t code);

/// Valid UTF-8 on one line: control characters and stray bytes become visible escapes such as \x1b.
/// Text from a user's file passes through this on its way to a terminal or a picture.
std::string printable(std::string_view text);
/// At most `characters` code points, with an ellipsis where it was cut.
std::string shorten(std::string_view text, std::size_t characters);
/// 'text', printable and of bounded length, for messages.
std::string quoted(std::string_view text);
/// These keep argument-dependent lookup from choosing std::quoted.
inline std::string quoted(const std::string& text) {
    return quoted(std::string_view(text));
}
inline std::string quoted(std::string& text) {
    return quoted(std::string_view(text));
}
inline std::string quoted(const char* text) {
    return quoted(std::string_view(text));
}

/// "; did you mean 'x'?" for the candidate nearest to `word`, or nothing when none is near.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace opscope
