#pragma once

#include <algorithm>

// How much an element counts for a point at this distance from it.
namespace opscope::exec::onnx {

inline double linear_weight(double distance) {
    return std::max(1 - distance, 0.0);
}

/// Keys' cubic convolution, whose slope at distance 1 is `a`.
inline double cubic_weight(double distance, double a) {
    const double d = distance;
    if (d <= 1) {
        return ((a + 2) * d - (a + 3)) * d * d + 1;
    }
    return d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

}  // namespace opscope::exec::onnx
