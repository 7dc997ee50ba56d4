#pragma once

#include <utility>

#include "exec/cpu/block_functions.h"

namespace opscope::exec {

/// A BlockFunction that applies `Op` to each element.
template <class Op, class Result, class... Arguments>
void each_element(void* const* table, const std::uint32_t* operands, std::int64_t count) {
    [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
        [count](Result* result, const Arguments*... arguments) {
#pragma omp simd
            for (std::int64_t at = 0; at < count; ++at) {
                result[at] = static_cast<Result>(Op()(arguments[at]...));  // NOLINT(bugprone-signed-char-misuse)
            }
        }(static_cast<Result*>(table[operands[0]]), static_cast<const Arguments*>(table[operands[kAt + 1]])...);
    }
    (std::index_sequence_for<Arguments...>());
}

}  // namespace opscope::exec
