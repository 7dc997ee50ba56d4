#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace opscope::exec {

class Tensor;

/// One element at the edge of a kernel that has bodies.
struct Crossing {
    static constexpr std::int64_t kOutside = -1;

    /// Counts the runs of a body. kOutside stands for the kernel's own inputs and outputs.
    std::int64_t round = kOutside;
    std::size_t value = 0;      ///< among those inputs or outputs
    std::int64_t position = 0;  ///< row-major
};

/// One finished run of such a kernel.
struct FinishedCall {
    std::span<const Tensor> inputs;
    std::span<const Tensor> outputs;
    std::int64_t rounds = 0;
};

/// Takes an element of the kernel's outputs or of a body's inputs to the one that it is a copy of, among the kernel's
/// inputs or a body's outputs. The `value` is kNone for one that the kernel makes itself, such as a step's number.
using Route = std::function<Crossing(const FinishedCall&, const Crossing&)>;

}  // namespace opscope::exec
