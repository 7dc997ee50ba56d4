#pragma once

#include "graph/array.h"

namespace opscope {

/// The same numbers in another float type. One that is too large for it becomes its largest, and not infinity,
/// since such a number is a bound or a mask. An array without data stays so.
Array rounded_to(const Array& array, DType dtype);

}  // namespace opscope
