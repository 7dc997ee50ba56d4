#pragma once

#include <cstdint>
#include <memory>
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
    /// Also that of the nodes which PyMC's own code made for it. Nodes from the user's expressions have other traces.
    TraceId trace = kNone;
    /// Of what defines the distribution besides its parameters, such as the `logp` of a CustomDist.
    std::string form_digest;
    std::string input;  ///< of a free variable: the name of its value, such as "sigma_log__"
    /// Null unless they are a plain array or a Data.
    std::shared_ptr<const Array> observations;
};

struct StatisticalModel {
    std::vector<ModelVariable> variables;  ///< each after its parents
    DType float_type = DType::Float64;     ///< PyTensor's floatX
    std::vector<std::string> notes;        ///< what the dump wants said, such as that there is no gradient

    /// Null if there is none.
    const ModelVariable* find(std::string_view name) const;
    /// The variable of a node's scope, or null.
    const ModelVariable* owner_of(std::string_view scope) const;
};

bool is_gradient_scope(std::string_view scope);

}  // namespace opscope
