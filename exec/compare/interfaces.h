#pragma once

#include <array>
#include <string>
#include <vector>

#include "exec/run.h"

// Which inputs and outputs of two graphs belong together.
namespace opscope::exec {

/// "logits", or "output 2" for one with no name.
std::string output_name(const Model& model, std::size_t position);

/// Positions among the outputs of each graph: by name, and the rest in order if both have as many left.
/// Adds a note for each that is left over. Throws InputError if there is no pair.
std::vector<std::array<std::size_t, 2>> pair_outputs(const Model& first, const Model& second,
                                                     std::vector<std::string>& notes);

/// The options that give the second graph the inputs that the first took. `taken` holds those by position.
/// Throws InputError for an input that neither the first graph nor the user gives.
RunOptions options_for_second(const Model& first, const std::vector<Array>& taken, const Model& second,
                              const RunOptions& options);

/// Throws InputError if only one of the files holds the numbers of its weights.
void require_comparable_weights(const Model& first, const Model& second);

}  // namespace opscope::exec
