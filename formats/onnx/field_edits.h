#pragma once

#include <string>
#include <string_view>

#include "graph/attribute.h"

// Edits of single messages. Each keeps the fields that it has no reason to change, byte for byte.
namespace opscope::onnx {

/// A new file of external data, for the tensors that were external and are changed.
struct DataFile {
    std::string name;
    std::string bytes;
};

/// The first text or message in this field; empty if there is none.
std::string_view field_of(std::string_view message, std::uint32_t field);

/// The message with other bytes in this field.
std::string with_field(std::string_view message, std::uint32_t field, std::string_view bytes);

/// A ValueInfoProto whose tensors, also those in a sequence or an optional value, have this element type.
std::string retyped_value_info(std::string_view info, DType dtype);

/// The element type of a TensorProto.
DType dtype_of_tensor(std::string_view tensor);

/// A TensorProto that holds this array. Throws InputError if that has no data.
std::string tensor_holding(std::string_view tensor, const Array& array, DataFile& data);

/// An AttributeProto for an integer, a text or an array. `before` is the one that it replaces, and may be empty.
std::string attribute_holding(std::string_view before, std::string_view name, const Attribute& value, DataFile& data);

}  // namespace opscope::onnx
