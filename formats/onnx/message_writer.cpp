#include "formats/onnx/message_writer.h"

#include "base/error.h"
#include "base/text.h"

namespace opscope::onnx {
namespace {

/// The start of a field: its tag, and then its value or its size.
std::string tag_and_number(std::uint32_t field, WireType type, std::uint64_t number) {
    std::string bytes;
    for (std::uint64_t rest : {std::uint64_t{field} << 3U | static_cast<std::uint64_t>(type), number}) {
        for (; rest >= 0x80; rest >>= 7U) {
            bytes += static_cast<char>(rest | 0x80U);
        }
        bytes += static_cast<char>(rest);
    }
    return bytes;
}

}  // namespace

void Writer::add_integer(std::uint32_t field, std::int64_t value) {
    message_ += tag_and_number(field, WireType::Varint, static_cast<std::uint64_t>(value));
}

void Writer::add_bytes(std::uint32_t field, std::string_view bytes) {
    message_ += tag_and_number(field, WireType::Counted, bytes.size());
    message_ += bytes;
}

void Writer::enclose(std::uint32_t field, std::size_t start) {
    message_.insert(start, tag_and_number(field, WireType::Counted, message_.size() - start));
}

void require_data(const Array* array, const std::string& name) {
    if (array == nullptr || !array->has_data()) {
        throw InputError("the values of the weight " + quoted(name) + " are missing");
    }
}

void add_tensor_header(Writer& writer, const Array& array) {
    for (const std::int64_t size : array.shape()) {
        writer.add_integer(1, size);
    }
    writer.add_integer(2, static_cast<std::int32_t>(array.dtype()));
}

}  // namespace opscope::onnx
