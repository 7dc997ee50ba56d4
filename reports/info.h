#pragma once

#include <string>

#include "graph/model.h"

namespace opscope {

/// Inputs, outputs and op counts.
std::string info_text(const Model& model);
std::string info_json(const Model& model);

/// How often each op occurs at the top level, and inside inner graphs, most frequent first.
std::string op_histogram(const Model& model);

}  // namespace opscope
