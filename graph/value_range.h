#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "graph/dtype.h"
#include "graph/node_path.h"

namespace opscope {

class Array;

/// What the elements of one value were in a call. In a loop, it covers all steps.
struct ValueRange {
    NodePath node;             ///< that makes it; empty for an input or a weight
    std::uint32_t output = 0;  ///< of that node
    std::string name;          ///< printable
    DType dtype = DType::Unknown;
    std::int64_t elements = 0;
    std::int64_t nans = 0;
    std::int64_t positive_infinities = 0;
    std::int64_t negative_infinities = 0;
    std::int64_t vanishing = 0;  ///< elements that are not zero, and that float16 rounds to zero
    /// Of the finite elements. Both are 0 if there are none.
    double least = 0;
    double most = 0;

    std::int64_t non_finite() const { return nans + positive_infinities + negative_infinities; }
    bool has_finite() const { return elements > non_finite(); }
    double largest_magnitude() const;
    /// Counts these elements too.
    void add(const Array& array);
};

inline constexpr double kLargestFloat16 = 65504;

/// The factor by which a magnitude may grow before float16 overflows: below 1 if it does already.
inline double float16_headroom(double magnitude) {
    return magnitude > 0 ? kLargestFloat16 / magnitude : std::numeric_limits<double>::infinity();
}

/// Five digits, or "NaN", "inf" and "-inf".
std::string number_text(double number);
/// "-1.5 to 20", "3", or "0 to 1, 2 NaN, 4 -inf".
std::string range_text(const ValueRange& range);
/// "×12", or "overflows".
std::string headroom_text(double magnitude);

}  // namespace opscope
