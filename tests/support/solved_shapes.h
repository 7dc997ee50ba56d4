#pragma once

#include <string>

#include "exec/run.h"

namespace opscope::testing {

/// Runs the model on the inputs in `options`, and holds the solver's shape for every result against the real one.
/// With `symbolic`, the solver sees names in place of the sizes of the inputs' axes.
/// Gives a line for each wrong shape, each false mismatch, and each unknown size that does not depend on data.
std::string shape_faults(const Model& model, const RunOptions& options, bool symbolic);

}  // namespace opscope::testing
