#pragma once

#include <cstdint>

#include "graph/array.h"

namespace opscope {

/// What an array holds besides ordinary numbers.
struct NonFiniteCounts {
    std::int64_t nans = 0;
    std::int64_t positive_infinities = 0;
    std::int64_t negative_infinities = 0;
    std::int64_t first = -1;    ///< the position of the first of any of these
    bool has_ordinary = false;  ///< some element is finite and not zero

    std::int64_t infinities() const { return positive_infinities + negative_infinities; }
};

/// Reads float arrays piece by piece, and gives the pages of a mapped file back as it goes.
class NonFiniteScanner {
public:
    /// Whether the array has data, of a type that can hold a NaN.
    static bool can_scan(const Array& array);

    NonFiniteCounts scan(const Array& array);

private:
    std::size_t resident_ = 0;
};

}  // namespace opscope
