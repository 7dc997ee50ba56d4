#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include <protozero/pbf_writer.hpp>

#include "graph/array.h"

// What the writers of ONNX files share. The numbers of the fields are those of onnx.proto.
namespace opscope::onnx {

/// It appends to a string, so a field that `Message::whole` gives may be appended between its calls.
using Writer = protozero::pbf_writer;

inline constexpr std::size_t kLargestMessage = std::numeric_limits<std::int32_t>::max();

void add_view(Writer& writer, std::uint32_t field, std::string_view bytes);

/// Throws InputError if the file left the array's data out.
void require_data(const Array* array, const std::string& name);

/// The fields of a TensorProto that give its shape and its type.
void add_tensor_header(Writer& writer, const Array& array);

}  // namespace opscope::onnx
