#pragma once

#include "diagram/layout/layout.h"

namespace opscope {

/// Lays the graph out with Graphviz's `dot`, in a child process that ends when the progress is stopped or
/// `seconds` have passed. Throws Cancelled, or an InputError when `dot` is absent, fails or takes too long.
Layout lay_out_with_dot(const LayoutGraph& graph, const Progress& progress, double seconds);

}  // namespace opscope
