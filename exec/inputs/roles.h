#pragma once

#include <optional>

#include "exec/inputs/open_sizes.h"

// Inputs whose names tell what they are for. Random numbers in these would not give the run that a user makes.
namespace opscope::exec {

/// The number that every element of a generated input usually holds: a sequence's whole length, a rate of samples,
/// or 1 for a factor such as a speed. Absent for any other input.
std::optional<std::int64_t> usual_value(const std::vector<GraphInput>& inputs, std::size_t input,
                                        const OpenSizes& sizes);

}  // namespace opscope::exec
