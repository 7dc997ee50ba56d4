#pragma once

#include <string>
#include <string_view>

// The ways in which old protocols spell text and bytes. Each throws InputError for a bad spelling.
namespace opscope::pickle {

/// Python 2's repr of a str, with its quotes.
std::string unescape_repr(std::string_view quoted_text);

/// The "raw-unicode-escape" codec, to UTF-8.
std::string unescape_unicode(std::string_view text);

/// Bytes that Python 3 stored as text with one character for each byte.
std::string utf8_to_latin1(std::string_view text);

}  // namespace opscope::pickle
