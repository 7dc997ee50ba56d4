#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/non_finite.h"
#include "graph/statistical_model.h"

// Where in a PyMC model the elements of a trace lie.
namespace opscope {

/// What a node is to the model.
struct FaultPlace {
    NodePath node;
    const ModelVariable* variable = nullptr;  ///< null if the node serves none
    bool is_gradient = false;
    /// PyMC wrote it, as part of a density or a transform. Otherwise it is part of an expression of the user's.
    bool is_pymcs = false;
};

/// A node without a scope or a trace of its own has those of the node around it. The model must have variables.
FaultPlace place_in_model(const Model& model, const NodePath& node);

/// The node that made the origin, or that first read it. In a fused node, that is one scalar op.
FaultPlace place_of_origin(const Model& model, const NonFinite& trace);

/// One element of a random variable, or one row of a multivariate one.
struct VariableElement {
    std::optional<std::vector<std::int64_t>> index;  ///< absent if no array on the way has the variable's shape
    std::optional<double> number;                    ///< absent for a row, and where it is not known
};

/// The element of the variable whose density the trace went through.
VariableElement element_at_fault(const Model& model, const NonFinite& trace, const ModelVariable& variable);

/// Without the axes of size 1, which only make an operand broadcast.
std::vector<std::int64_t> index_without_broadcast(const TracedElement& element);

}  // namespace opscope
