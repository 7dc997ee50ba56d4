#pragma once

#include <string>
#include <string_view>

#include "graph/statistical_model.h"

// A variable as its author would write it. All texts are printable.
namespace opscope {

/// "free", "observed", "deterministic", "potential" or "data".
std::string_view role_word(VariableRole role);

/// "Normal(0, spread)", the formula of a Deterministic or a Potential, or "Data".
std::string definition_text(const ModelVariable& variable);

/// "shop (4) × 3"; empty for a scalar.
std::string axes_text(const ModelVariable& variable);

}  // namespace opscope
