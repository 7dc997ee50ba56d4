#include "formats/onnx/message_writer.h"

#include "base/error.h"
#include "base/text.h"

namespace opscope::onnx {

void add_view(Writer& writer, std::uint32_t field, std::string_view bytes) {
    writer.add_bytes(field, bytes.data(), bytes.size());
}

void require_data(const Array* array, const std::string& name) {
    if (array == nullptr || !array->has_data()) {
        throw InputError("the values of the weight " + quoted(name) + " are missing");
    }
}

void add_tensor_header(Writer& writer, const Array& array) {
    for (const std::int64_t size : array.shape()) {
        writer.add_int64(1, size);
    }
    writer.add_int32(2, static_cast<std::int32_t>(array.dtype()));
}

}  // namespace opscope::onnx
