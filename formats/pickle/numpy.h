#pragma once

#include <optional>

#include "formats/pickle/object.h"
#include "graph/array.h"

namespace opscope::pickle {

/// Of a numpy.dtype, or of a name such as "float32".
std::optional<DType> to_dtype(const Object& object);

/// What is no size becomes -1.
std::vector<std::int64_t> to_shape(const Object& sizes);

/// Absent unless the dtype is one of plain numbers. Throws InputError when the bytes do not fit the shape.
std::optional<Array> make_array(const Object& dtype, std::vector<std::int64_t> shape, Bytes bytes, bool column_major);

/// Of a NumPy array or scalar of numbers, or of a GPU array, which pickles as one. Absent for anything else.
/// Throws InputError when the bytes do not fit the shape.
std::optional<Array> to_array(const Object& object);

}  // namespace opscope::pickle
