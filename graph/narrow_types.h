#pragma once

#include "graph/array.h"

namespace opscope {

/// Whether it is an integer below 8 bits or a float below 16, whose elements an Array cannot read by itself.
bool is_narrow(DType dtype);

/// A narrow array's numbers, exactly, as int8 or bfloat16. Any other array, and one without data, is returned as it is.
Array widened(const Array& array);

}  // namespace opscope
