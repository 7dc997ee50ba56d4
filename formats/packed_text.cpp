#include "formats/packed_text.h"

#include <new>
#include <vector>

#include <yaml-cpp/binary.h>
#define ZLIB_CONST
#include <zlib.h>

namespace opscope {

std::string packed_text(std::string_view bytes) {
    uLongf size = compressBound(bytes.size());
    std::vector<Bytef> packed(size);
    if (compress(packed.data(), &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != Z_OK) {
        throw std::bad_alloc();
    }
    return YAML::EncodeBase64(packed.data(), size);
}

}  // namespace opscope
