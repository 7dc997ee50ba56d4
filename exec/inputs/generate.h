#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/progress.h"
#include "graph/array.h"

namespace opscope::exec {

/// What kind of numbers an array should hold.
struct Recipe {
    DType dtype = DType::Float32;
    std::vector<std::int64_t> shape;
    std::uint64_t seed = 0;
    /// Integers lie in [least, least + choices).
    std::int64_t least = 0;
    std::int64_t choices = 2;
    /// Floats lie in (0.05, 0.95), where logarithms, roots and probabilities are defined. But a matrix of weights
    /// is centred and scaled so that products stay moderate, and a positive definite one has a heavy diagonal.
    bool weights = false;
    bool positive_definite = false;
    /// If present, every element is this, whatever the type.
    std::optional<std::int64_t> only_value;
};

Array generate_array(const Recipe& recipe, const Progress& progress);

}  // namespace opscope::exec
