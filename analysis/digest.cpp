#include "analysis/digest.h"

#include <array>

#include <sha2.h>

namespace opscope {

std::string digest(const Array& array) {
    if (!array.has_data()) {
        return array.recorded_digest();
    }
    const std::string_view bytes = array.bytes().view;
    std::array<char, SHA256_DIGEST_STRING_LENGTH> hex{};
    SHA256Data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), hex.data());
    return {hex.data(), 16};
}

}  // namespace opscope
