#pragma once

#include <QImage>

#include "diagram/theme.h"
#include "reports/array_summary.h"
#include "reports/details.h"

// How the inspector shows the elements of a weight.
namespace opscope {

/// The range, the mean, and the counts of NaN, infinities and zeros.
std::vector<DetailRow> summary_rows(const ArraySummary& summary);

/// The bars, with the least and the most under them.
QImage histogram_image(const ArraySummary& summary, const QFont& font, int width, double pixel_ratio,
                       const Theme& theme);

}  // namespace opscope
