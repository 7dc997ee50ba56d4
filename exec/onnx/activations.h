#pragma once

#include <span>

#include "exec/onnx/common.h"

namespace opscope::exec::onnx {

/// A function of one number, with up to two parameters.
struct Activation {
    std::string_view name;
    Scalar (*formula)(Scalar x, double alpha, double beta) = nullptr;
    int parameters = 0;
    double alpha = 0;
    double beta = 0;

    Scalar operator()(Scalar x) const { return formula(x, alpha, beta); }
};

/// With its default parameters. Ignores case, and fails for an unknown name.
Activation activation_named(std::string_view name);

Scalar gelu(Scalar x, bool approximate);

}  // namespace opscope::exec::onnx
