#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "graph/model.h"

// A PyMC model as its author wrote it. The graph beside it computes the log-density and its gradient, and a node
// of that graph has the scope "NAME/density" or "NAME/gradient", by the variable that it serves.
namespace opscope {

inline constexpr std::string_view kDensityScope = "density";
inline constexpr std::string_view kGradientScope = "gradient";

enum class VariableRole : std::uint8_t { Free, Observed, Deterministic, Potential, Data };

struct VariableParameter {
    std::string name;  ///< "sigma"; empty for the formula of a Deterministic or a Potential
    std::string text;  ///< in the model's words: "1", "spread", "exp(level[shop] + slope * price)"; may be cut short
    /// Of the whole expression, down to the variables that it reads, with its constants. Lines have no part in it.
    std::string digest;
};

struct VariableAxis {
    std::string name;        ///< of its dim; may be empty
    std::int64_t size = -1;  ///< negative if it is not known
};

struct ModelVariable {
    std::string name;
    VariableRole role = VariableRole::Free;
    std::string distribution;  ///< "Normal"; empty unless it is free or observed
    std::vector<VariableParameter> parameters;
    std::vector<VariableAxis> axes;
    std::string transform;             ///< "log"; may be empty
    std::vector<std::string> parents;  ///< the variables that its parameters, or its observations, read directly
    std::string data_digest;           ///< of the observations, or of the values of a Data
    TraceId trace = kNone;
};

struct StatisticalModel {
    std::vector<ModelVariable> variables;  ///< each after its parents
    DType float_type = DType::Float64;     ///< PyTensor's floatX
};

}  // namespace opscope
