#pragma once

#include <vector>

#include "analysis/rules/rule.h"
#include "analysis/targets/side.h"

namespace opscope {

/// One finding for each fallback, with the bytes that cross. `verb` is "would run" or "ran".
/// Without `sides`, every other node is taken to run on the device.
std::vector<Finding> fallback_findings(const RuleContext& context, const std::vector<Fallback>& fallbacks,
                                       std::string_view verb, std::vector<Side> sides = {});

/// Gives the finding the fallback's cause and advice. Call it once the message is written.
void advise(Finding& finding, const Flow& flow, Flow::SiteId site, const Fallback& fallback);

}  // namespace opscope
