#pragma once

#include <vector>

#include "analysis/float64_causes.h"
#include "graph/finding.h"

// What the float64 rules make of the dump of a PyMC model, where most of the graph is PyMC's own work.
namespace opscope {

/// Whether the node is part of an expression of the model's author, and not of PyMC's code or of a gradient.
bool is_modellers_node(const Flow& flow, Flow::SiteId site);

/// Whether the model's author can change the cause. If so, the slot that shows this is moved to the front.
bool claim_for_modeller(const Flow& flow, Float64Cause& cause);

/// The notes that stand for findings which the author cannot change: one for a model whose floatX is float64, and
/// otherwise one for each variable.
std::vector<Finding> notes_on_pymcs_float64(const Model& model, const std::vector<Finding>& findings);

}  // namespace opscope
