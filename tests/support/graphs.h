#pragma once

#include <string>
#include <string_view>

#include "graph/model.h"

namespace opscope::testing {

/// A graph stated inline in the YAML format. The version line is added, and the common indent is dropped.
Model graph_from(std::string_view yaml);

/// The message with which these bytes are refused, or "(accepted)".
std::string refusal(std::string bytes, const std::string& name = "test");

}  // namespace opscope::testing
