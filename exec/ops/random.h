#pragma once

#include "exec/core/builder.h"

// Seeded random numbers, on the host. The streams are opscope's own: distributions match a framework's, draws do not.
namespace opscope::exec {

/// A generator's state is two uint64: its key, and the number of draws that were made from it.
inline constexpr DType kRandomStateType = DType::UInt64;

/// Gives the next state and the draws. The parameters broadcast to `shape`, which may be left out.
/// The table in random.cpp lists the distributions and their parameters.
/// Without a state, the step keeps one of its own, which starts from the run's seed.
Slots draw(Builder& b, std::string_view distribution, Slot state, Slot shape, const Slots& parameters, DType dtype);

/// Counts of `trials` draws over the categories of the last axis of `weights`, as int64; else as `draw`.
Slots draw_multinomial(Builder& b, Slot state, Slot shape, Slot trials, Slot weights);

}  // namespace opscope::exec
