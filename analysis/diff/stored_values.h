#pragma once

#include <optional>

#include "analysis/diff.h"

// How two stored arrays differ.
namespace opscope {

/// For two arrays of one type. Absent if a file has neither the values nor their digest.
std::optional<bool> have_same_values(const Array& before, const Array& after);

/// Completes a difference that has its `what` and its `name`: the two types, the first elements that differ, or else
/// the digests; and whether a number was lost on the way.
Difference describe_arrays(const Array& before, const Array& after, Difference difference);

}  // namespace opscope
