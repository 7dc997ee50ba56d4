#include "formats/decode_text.h"

#include <utility>

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "base/error.h"

namespace opscope {

Bytes decode_text(const Bytes& bytes) {
    if (!std::in_range<std::int32_t>(bytes.view.size())) {
        throw InputError("it is no binary format that opscope knows, and as text it is over the limit of 2 GiB");
    }
    const char* start = std::to_address(bytes.view.begin());
    const auto size = static_cast<std::int32_t>(bytes.view.size());
    std::int32_t mark = 0;
    UErrorCode status = U_ZERO_ERROR;
    const char* encoding = ucnv_detectUnicodeSignature(start, size, &mark, &status);
    std::string text;
    icu::UnicodeString(start + mark, size - mark, encoding).toUTF8String(text);
    return Bytes::own(std::move(text));
}

}  // namespace opscope
