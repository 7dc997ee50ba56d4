#pragma once

#include "graph/dtype.h"

namespace opscope {

struct FloatLimits {
    double largest = 0;
    double least_normal = 0;  ///< below this, numbers lose digits
    double step = 0;          ///< from 1 to the next number
};

/// All are 0 for any type but the floats of 16 to 64 bits.
constexpr FloatLimits float_limits(DType dtype) {
    switch (dtype) {
        case DType::Float16: return {0x1.ffcp15, 0x1p-14, 0x1p-10};
        case DType::BFloat16: return {0x1.fep127, 0x1p-126, 0x1p-7};
        case DType::Float32: return {0x1.fffffep127, 0x1p-126, 0x1p-23};
        case DType::Float64: return {0x1.fffffffffffffp1023, 0x1p-1022, 0x1p-52};
        default: return {};
    }
}

}  // namespace opscope
