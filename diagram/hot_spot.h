#pragma once

#include <memory>

#include "diagram/overlay.h"

namespace opscope {

/// The card that takes most of the time, counted with its helpers and its repeats; for a PyMC model, the variable.
/// kNone if nothing is timed.
ElementId hot_spot(const std::shared_ptr<const Subject>& subject);

}  // namespace opscope
