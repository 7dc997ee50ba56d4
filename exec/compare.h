#pragma once

#include <string>
#include <vector>

#include "exec/run.h"
#include "graph/agreement.h"

// Runs graphs on the same inputs, and tells how far their numbers are apart and where they part.
// Each function throws as `run` does, and InputError if the sides have no output in common.
namespace opscope {

struct CompareOptions {
    /// Of the first graph's run. The second takes the inputs that the first had, converted to its own types.
    RunOptions run;
    /// By how much of its largest magnitude an output may differ.
    double tolerance = 0.01;
};

/// The first graph is the reference.
Agreement compare_graphs(const Model& first, const Model& second, const CompareOptions& options);

/// The graph against itself, with every float value in `type`.
Agreement compare_precision(const Model& model, DType type, const CompareOptions& options);

/// The graph against what its framework computed, which is the reference: outputs by name or as arr_0, arr_1 and
/// so on, and any other values by their names.
Agreement compare_expected(const Model& model, const std::vector<NamedArray>& expected, const CompareOptions& options);

}  // namespace opscope
