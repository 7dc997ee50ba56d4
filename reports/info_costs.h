#pragma once

#include <string>

#include "analysis/cost.h"
#include "formats/json.h"

// The part of `info` that tells the size of a model.
namespace opscope {

/// The weights and the multiply-adds of the whole, and what is guessed or left out. Empty if it has neither.
std::string cost_lines(const Costs& costs);

/// A tree of about `rows` rows, or of all for 0. Empty for a model without parts.
std::string cost_tree(const Model& model, const Costs& costs, std::size_t rows);

/// The keys for the whole, and `scopes`.
Json costs_json(const Model& model, const Costs& costs);

}  // namespace opscope
