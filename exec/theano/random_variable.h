#pragma once

#include "exec/core/builder.h"

// The distributions of PyTensor and PyMC that are ops of their own. Each function gives the next state and the draws.
namespace opscope::exec {

struct RandomVariable {
    Builder& b;
    Slot state;
    Slot size;  ///< left out when the parameters give it
    Slots parameters;
    DType dtype = DType::Float64;

    Slot parameter(std::size_t at) const { return nth(parameters, at); }
    /// The size, or else what the first parameters broadcast to without their last axes. `cores` counts those.
    Slot batch(const Integers& cores) const;
    /// Of a distribution whose two parameters are 0 and 1. `sizes` are as for make_shape.
    Slots standard(std::string_view distribution, const Slots& sizes) const;
};

/// `op` is the class, such as "NormalRV". Fails for one that is not known.
Slots draw_variable(std::string_view op, const RandomVariable& variable);
/// The classes that it knows.
std::vector<std::string> drawn_variables();

/// How many of the running totals of `chances` each uniform number reaches.
Slot category(Builder& b, Slot chances, Slot uniform);

}  // namespace opscope::exec
