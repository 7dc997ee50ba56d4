#pragma once

#include "app/fixing.h"

namespace opscope {

/// Runs the report's two models, and fills in its proof. Throws InputError for inputs that do not fit, and Cancelled.
void prove(const RepairRounds& rounds, const Repaired& repaired, const FixOptions& options, FixReport& report);

}  // namespace opscope
