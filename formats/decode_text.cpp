#include "formats/decode_text.h"

#include <array>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace opscope {
namespace {

using namespace std::string_view_literals;

constexpr char32_t kReplacement = 0xFFFD;

struct WideEncoding {
    std::string_view mark;  ///< as long as one unit
    bool is_big_endian;

    /// Takes a unit off the text. One that is cut short is the replacement character.
    char32_t take_unit(std::string_view& text) const {
        const std::string_view bytes = text.substr(0, mark.size());
        text.remove_prefix(bytes.size());
        if (bytes.size() < mark.size()) {
            return kReplacement;
        }
        char32_t unit = 0;
        for (std::size_t at = 0; at < bytes.size(); ++at) {
            unit = unit << 8U | static_cast<unsigned char>(bytes[is_big_endian ? at : bytes.size() - 1 - at]);
        }
        return unit;
    }
};

/// UTF-32 comes first, because one of its marks starts with one of UTF-16.
constexpr std::array<WideEncoding, 4> kWideEncodings{
    {{"\xFF\xFE\0\0"sv, false}, {"\0\0\xFE\xFF"sv, true}, {"\xFF\xFE"sv, false}, {"\xFE\xFF"sv, true}}};

std::string from_wide(std::string_view text, const WideEncoding& encoding) {
    const auto is_high_surrogate = [](char32_t unit) { return unit >= 0xD800 && unit < 0xDC00; };
    const auto is_low_surrogate = [](char32_t unit) { return unit >= 0xDC00 && unit < 0xE000; };
    std::string decoded;
    while (!text.empty()) {
        char32_t code = encoding.take_unit(text);
        if (is_high_surrogate(code)) {
            std::string_view after_pair = text;
            if (const char32_t low = encoding.take_unit(after_pair); is_low_surrogate(low)) {
                code = 0x10000 + ((code - 0xD800) << 10U) + (low - 0xDC00);
                text = after_pair;
            }
        }
        const bool is_character = code <= 0x10FFFF && !is_high_surrogate(code) && !is_low_surrogate(code);
        append_utf8(decoded, is_character ? code : kReplacement);
    }
    return decoded;
}

std::string mended_utf8(std::string_view text) {
    if (is_utf8(text)) {
        return std::string(text);
    }
    std::string mended;
    while (!text.empty()) {
        const std::size_t length = utf8_length(text);
        if (length > 0) {
            mended += text.substr(0, length);
        } else {
            append_utf8(mended, kReplacement);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return mended;
}

}  // namespace

Bytes decode_text(const Bytes& bytes) {
    std::string_view text = bytes.view;
    if (!std::in_range<std::int32_t>(text.size())) {
        throw InputError("it is no binary format that opscope knows, and as text it is over the limit of 2 GiB");
    }
    for (const WideEncoding& encoding : kWideEncodings) {
        if (text.starts_with(encoding.mark)) {
            return Bytes::own(from_wide(text.substr(encoding.mark.size()), encoding));
        }
    }
    if (constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF"; text.starts_with(kUtf8Mark)) {
        text.remove_prefix(kUtf8Mark.size());
    }
    return Bytes::own(mended_utf8(text));
}

}  // namespace opscope
