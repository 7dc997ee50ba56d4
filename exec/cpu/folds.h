#pragma once

#include <array>
#include <cstdint>

#include "exec/cpu/operators.h"

namespace opscope::exec {

template <class Op, class Total, std::size_t kLanes>
Total fold_halves(const std::array<Total, kLanes>& lanes) {
    if constexpr (kLanes == 1) {
        return lanes[0];
    } else {
        std::array<Total, kLanes / 2> half;
#pragma omp simd
        for (std::size_t lane = 0; lane < kLanes / 2; ++lane) {
            half[lane] = static_cast<Total>(Op()(lanes[lane], lanes[lane + kLanes / 2]));
        }
        return fold_halves<Op>(half);
    }
}

/// Folds `item(0)` to `item(count - 1)`. Independent lanes let the compiler vectorise it, and lessen rounding error.
template <class Op, class Total, class Item>
Total fold_items(std::int64_t count, const Item& item) {
    constexpr std::int64_t kLanes = sizeof(Total) == 1 ? 32 : 128 / sizeof(Total);
    Total total = identity_of<Op, Total>();
    std::int64_t at = 0;
    if (count >= kLanes) {
        std::array<Total, kLanes> lanes;
        lanes.fill(total);
        for (; at + kLanes <= count; at += kLanes) {
#pragma omp simd
            for (std::int64_t lane = 0; lane < kLanes; ++lane) {
                lanes[lane] = static_cast<Total>(Op()(lanes[lane], static_cast<Total>(item(at + lane))));
            }
        }
        total = fold_halves<Op>(lanes);
    }
    for (; at < count; ++at) {
        total = static_cast<Total>(Op()(total, static_cast<Total>(item(at))));
    }
    return total;
}

template <class Op, class Total, class T>
Total fold_row(const T* row, std::int64_t count) {
    return fold_items<Op, Total>(count, [row](std::int64_t at) { return row[at]; });
}

}  // namespace opscope::exec
