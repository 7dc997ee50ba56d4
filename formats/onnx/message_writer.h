#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "formats/onnx/message.h"
#include "graph/array.h"

// What the writers of ONNX files share. The numbers of the fields are those of onnx.proto.
namespace opscope::onnx {

/// It appends to a string, so a field that `Message::whole` gives may be appended between its calls.
class Writer {
public:
    explicit Writer(std::string& message) : message_(message) {}

    void add_integer(std::uint32_t field, std::int64_t value);
    /// Also for a text, and for a message.
    void add_bytes(std::uint32_t field, std::string_view bytes);
    /// Makes one field of all that was appended since the string had this size, which spares a large message a copy.
    void enclose(std::uint32_t field, std::size_t start);

private:
    std::string& message_;
};

inline constexpr std::size_t kLargestMessage = std::numeric_limits<std::int32_t>::max();

/// Throws InputError if the file left the array's data out.
void require_data(const Array* array, const std::string& name);

/// The fields of a TensorProto that give its shape and its type.
void add_tensor_header(Writer& writer, const Array& array);

}  // namespace opscope::onnx
