#include "formats/pickle/escapes.h"

#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace opscope::pickle {
namespace {

char32_t hex_at(std::string_view text, std::size_t at, std::size_t digits) {
    const std::string_view part = text.substr(at, digits);
    std::uint32_t code = 0;
    const char* end = std::from_chars(part.data(), part.data() + part.size(), code, 16).ptr;
    if (part.size() != digits || end != part.data() + digits || code > 0x10FFFF) {
        throw InputError("a string has a bad escape");
    }
    return code;
}

char escaped_character(char letter) {
    switch (letter) {
        case 'n': return '\n';
        case 'r': return '\r';
        case 't': return '\t';
        default: return letter;
    }
}

}  // namespace

std::string unescape_repr(std::string_view quoted_text) {
    if (quoted_text.size() < 2 || quoted_text.front() != quoted_text.back() ||
        (quoted_text.front() != '\'' && quoted_text.front() != '"')) {
        throw InputError("a string lacks its quotes");
    }
    const std::string_view text = quoted_text.substr(1, quoted_text.size() - 2);
    std::string bytes;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\\' || at + 1 == text.size()) {
            bytes += text[at];
        } else if (const char escape = text[++at]; escape == 'x') {
            bytes += static_cast<char>(hex_at(text, at + 1, 2));
            at += 2;
        } else {
            bytes += escaped_character(escape);
        }
    }
    return bytes;
}

std::string unescape_unicode(std::string_view text) {
    std::string utf8;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string_view next = text.substr(at, 2);
        if (next == "\\u" || next == "\\U") {
            const std::size_t digits = next == "\\u" ? 4 : 8;
            append_utf8(utf8, hex_at(text, at + 2, digits));
            at += 1 + digits;
        } else {
            append_utf8(utf8, static_cast<unsigned char>(text[at]));
        }
    }
    return utf8;
}

std::string utf8_to_latin1(std::string_view text) {
    std::string bytes;
    bytes.reserve(text.size());
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto lead = static_cast<unsigned char>(text[at]);
        if (lead < 0x80) {
            bytes += text[at];
        } else if ((lead & 0xFEU) == 0xC2 && at + 1 < text.size()) {
            bytes += static_cast<char>(lead << 6U | (static_cast<unsigned char>(text[++at]) & 0x3FU));
        } else {
            throw InputError("the bytes of an array are not Latin-1");
        }
    }
    return bytes;
}

}  // namespace opscope::pickle
