#pragma once

#include "exec/core/builder.h"

// Sorting and searching, on the host. NaN is greater than every number.
namespace opscope::exec {

Slot sort(Builder& b, Slot x, Slot axis);
/// Stable, in either direction.
Slot argsort(Builder& b, Slot x, Slot axis, bool descending = false);
/// NumPy's searchsorted.
Slot search_sorted(Builder& b, Slot sorted, Slot values, bool right);
/// Of the flattened array: the sorted distinct values, where each first stands, the inverse, and the counts.
Slots unique(Builder& b, Slot x);

}  // namespace opscope::exec
