#pragma once

#include "analysis/rules/rule.h"

namespace opscope {

/// For a node that the target runs on the host, or not at all: computes it in a type that the target has a kernel
/// for, between casts.
Repair cast_around(const RuleContext& context, Flow::SiteId site);

}  // namespace opscope
