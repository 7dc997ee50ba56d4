#pragma once

#include "dialects/theano/scan_layout.h"
#include "exec/core/builder.h"

// Conditionals and loops. A body is a function that emits steps; it may read any value made before it.
namespace opscope::exec {

using Emitter = std::function<Slots(const Slots&)>;

/// Chooses between values of the same block. Steps that only the other side needs do not run.
Slots if_else(Builder& b, Slot condition, const Slots& if_true, const Slots& if_false);

/// Runs one of two bodies, which take no inputs and give values of the same types.
Slots branch(Builder& b, Slot condition, const Emitter& if_true, const Emitter& if_false);

/// Runs `body` at most `trips` times and while the condition holds; either may be left out.
/// The body takes the int64 step number and the carried values. It gives the condition for the next step,
/// the new carried values, and values to stack. The results are the last carried values and the stacks.
/// Without `condition`, the body's is ignored.
Slots loop(Builder& b, Slot trips, Slot condition, const Slots& carried, const Emitter& body);

/// Theano's Scan, with the inputs and the body that ScanLayout describes, less the non-sequences.
/// `mapped_ranks` gives the rank of each mapped output, for a scan of no steps.
Slots scan(Builder& b, const ScanLayout& layout, const Slots& inputs, const std::vector<int>& mapped_ranks,
           const Emitter& body);

/// The names of the core axes of each input and output, from a signature such as "(m,n),(n)->(m)".
struct Signature {
    std::vector<std::vector<std::string>> inputs;
    std::vector<std::vector<std::string>> outputs;
};

Signature parse_signature(std::string_view text);

/// Maps `core` over the leading axes of the inputs, which broadcast: a NumPy generalised ufunc.
Slots vectorize(Builder& b, const Signature& signature, const Slots& inputs, const Emitter& core);

}  // namespace opscope::exec
