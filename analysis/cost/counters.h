#pragma once

#include "analysis/cost.h"

// The two halves of building Costs. Each adds to the entries of the nodes.
namespace opscope {

void count_weights(const Model& model, Costs& costs);
void count_arithmetic(const Model& model, const GivenSizes& sizes, Costs& costs);

}  // namespace opscope
