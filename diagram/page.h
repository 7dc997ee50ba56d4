#pragma once

#include "diagram/diagram.h"

namespace opscope {

/// Starts from the view's folds, and unfolds what matters most for as long as the picture fits the page: findings and
/// changes, then the blocks with most of the time or of the cost. It is for cards. Throws Cancelled.
Diagram make_page(const std::shared_ptr<const Subject>& subject, View view, const Progress& progress = {});

/// The same, but it unfolds only as much as can still be read when all of it is shown in `screen` pixels.
Diagram make_overview(const std::shared_ptr<const Subject>& subject, View view, Size screen,
                      const Progress& progress = {});

}  // namespace opscope
