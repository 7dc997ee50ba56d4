#pragma once

#include <optional>

#include "exec/trace/tape.h"

namespace opscope::exec {

/// An element of one of a step's inputs.
struct Culprit {
    std::size_t input = 0;
    std::int64_t position = 0;
    bool is_guess = false;
};

/// Finds the input element that made an element of the output a NaN, an infinity, or the truth value that it is.
/// It works for any kernel without bodies, by running that again with ever more of the suspects in their places, and
/// harmless numbers for the rest. Absent if the kernel gives the same without any of them.
std::optional<Culprit> find_culprit(Replay& replay, const Event& event, const Element& result);

}  // namespace opscope::exec
