#pragma once

#include <vector>

#include "analysis/rules/rule.h"

namespace opscope {

/// One finding for each fallback, with the bytes that cross. `verb` is "would run" or "ran".
std::vector<Finding> fallback_findings(const Flow& flow, const std::vector<Fallback>& fallbacks, std::string_view verb);

}  // namespace opscope
