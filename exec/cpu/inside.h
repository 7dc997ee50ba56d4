#pragma once

#include <algorithm>

#include "exec/core/dims.h"

namespace opscope::exec {

/// The k in [0, count) for which start + k step lies in [0, size).
struct Inside {
    Inside(std::int64_t start, std::int64_t step, std::int64_t count, std::int64_t size)
        : first(start >= 0 ? 0 : std::min(steps_in(-start, step), count)),
          last(start + (count - 1) * step < size ? count : std::max(steps_in(size - start, step), first)) {}

    std::int64_t first;
    std::int64_t last;

private:
    /// A division takes longer than copying a short row does.
    static std::int64_t steps_in(std::int64_t distance, std::int64_t step) {
        return step == 1 ? distance : divide_up(distance, step);
    }
};

}  // namespace opscope::exec
