#pragma once

#include <random>
#include <string>
#include <vector>

#include "graph/model.h"

namespace opscope::testing {

/// A graph of elementwise nodes in a form that a test can edit. Operand -1 is the input, -2 the step's constant.
struct Recipe {
    struct Step {
        std::string op;
        std::vector<int> operands;
        double constant = 0;
        DType constant_dtype = DType::Float32;
        std::string name;
    };
    std::vector<Step> steps;

    /// Each step reads the one before it, and sometimes an earlier one or a constant. A few ops repeat throughout.
    static Recipe random(std::mt19937& random, int size);

    /// Types follow NumPy's promotion. With `shuffle`, the nodes come in another valid order.
    Model build(std::mt19937* shuffle = nullptr) const;
};

}  // namespace opscope::testing
