#pragma once

#include <string>

#include "analysis/cost.h"

namespace opscope {

/// The model's size, its inputs and outputs, a tree by scope, and op counts. The tree has about `most_rows` rows, and a
/// family of inputs or outputs has one. For 0, all is shown.
std::string info_text(const Model& model, const GivenSizes& sizes, std::size_t most_rows);
std::string info_json(const Model& model, const GivenSizes& sizes = {});

/// How often each op occurs at the top level, and inside inner graphs, most frequent first.
std::string op_histogram(const Model& model);

}  // namespace opscope
