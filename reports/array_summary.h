#pragma once

#include <cstdint>
#include <vector>

#include "base/progress.h"
#include "graph/array.h"
#include "graph/value_range.h"

namespace opscope {

/// How the elements of an array are spread. All but `range` is of the finite ones.
struct ArraySummary {
    ValueRange range;
    double mean = 0;
    double deviation = 0;  ///< the standard deviation, as NumPy's `std` gives it
    std::int64_t zeros = 0;
    /// Equal bins from the least to the most, as NumPy's `histogram` makes them. Integers get bins that hold
    /// equally many of them. Empty if no element is finite.
    std::vector<std::int64_t> histogram;
};

/// The array must be numeric. Throws Cancelled.
ArraySummary summarise_array(const Array& array, const Progress& progress = {});

}  // namespace opscope
