#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/non_finite.h"
#include "graph/statistical_model.h"

namespace opscope {

/// Why a PyMC model's log-density or gradient is not finite, in the words of its author. Borrows the model.
struct ModelFault {
    const ModelVariable* variable = nullptr;
    std::string message;              ///< one printable sentence
    std::vector<std::int64_t> index;  ///< of the element that the message names
    const Frame* source = nullptr;    ///< may be null
};

/// Absent unless the graph is the dump of a PyMC model, and the trace ends in a variable's scope.
std::optional<ModelFault> model_fault(const Model& model, const NonFinite& trace);

}  // namespace opscope
