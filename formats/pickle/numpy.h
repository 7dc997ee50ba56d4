#pragma once

#include <optional>

#include "formats/pickle/object.h"
#include "graph/array.h"

namespace opscope::pickle {

/// Of a numpy.dtype, or of a name such as "float32".
std::optional<DType> to_dtype(const Object& object);

/// Of a NumPy array or scalar of numbers, or of a GPU array, which pickles as one. Absent for anything else.
/// Throws InputError when the bytes do not fit the shape.
std::optional<Array> to_array(const Object& object);

}  // namespace opscope::pickle
