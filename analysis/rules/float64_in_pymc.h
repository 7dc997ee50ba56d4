#pragma once

#include <vector>

#include "analysis/float64_causes.h"
#include "graph/finding.h"

// What float64-source makes of the dump of a PyMC model, where most of the graph is PyMC's own work.
namespace opscope {

/// Whether the model's author can change the cause. If so, the slot that shows this is moved to the front.
bool claim_for_modeller(const Flow& flow, Float64Cause& cause);

/// The notes that stand for findings which the author cannot change: one for a model whose floatX is float64, and
/// otherwise one for each variable.
std::vector<Finding> notes_on_pymcs_float64(const Model& model, const std::vector<Finding>& findings);

}  // namespace opscope
