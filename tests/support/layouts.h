#pragma once

#include <cstdint>
#include <vector>

#include "diagram/layout/layout.h"

namespace opscope::testing {

/// Points along the route, from its start to the tip of its arrow.
std::vector<Point> polyline(const Route& route);

/// Where the drawn curves of two edges with no box in common meet. It knows nothing of the engine.
std::int64_t count_crossings(const LayoutGraph& graph, const Layout& layout);

/// A residual forward pass, then a backward pass that reads every saved activation.
Model training_model(int nodes);

}  // namespace opscope::testing
