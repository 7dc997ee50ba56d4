#include "reports/array_summary.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

/// Works in units of the largest magnitude, so that no difference or square overflows.
struct Bins {
    double unit = 1;
    double start = 0;
    double width = 1;
    std::size_t count = 1;

    std::size_t of(double scaled) const {
        return std::min(static_cast<std::size_t>((scaled - start) / width), count - 1);
    }
};

Bins bins_for(const ValueRange& range) {
    constexpr double kMostBins = 64;
    // A power of two divides without rounding.
    const double unit = range.largest_magnitude() > 0 ? std::ldexp(1.0, std::ilogb(range.largest_magnitude())) : 1;
    Bins bins{.unit = unit, .start = range.least / unit};
    if (!is_float(range.dtype)) {
        const double values = range.most - range.least + 1;
        const double width = std::ceil(values / kMostBins);
        bins.width = width / unit;
        bins.count = static_cast<std::size_t>(std::ceil(values / width));
    } else if (range.most > range.least) {
        bins.width = (range.most / unit - bins.start) / kMostBins;
        bins.count = static_cast<std::size_t>(kMostBins);
    }
    return bins;
}

}  // namespace

ArraySummary summarise_array(const Array& array, const Progress& progress) {
    constexpr std::int64_t kElementsBetweenChecks = 1 << 20;
    ArraySummary summary;
    summary.range.add(array);
    if (!summary.range.has_finite()) {
        return summary;
    }
    const Bins bins = bins_for(summary.range);
    summary.histogram.resize(bins.count);
    // Sums about one of the elements lose no digits to a large mean.
    std::optional<double> origin;
    double sum = 0;
    double squares = 0;
    for (std::int64_t index = 0; index < array.size(); ++index) {
        if (index % kElementsBetweenChecks == 0) {
            progress.throw_if_stopped();
        }
        const double element = array.real_at(index);
        if (!std::isfinite(element)) {
            continue;
        }
        const double scaled = element / bins.unit;
        origin = origin.value_or(scaled);
        const double offset = scaled - *origin;
        sum += offset;
        squares += offset * offset;
        summary.zeros += element == 0 ? 1 : 0;
        ++summary.histogram[bins.of(scaled)];
    }
    const auto count = static_cast<double>(summary.range.elements - summary.range.non_finite());
    const double mean_offset = sum / count;
    summary.mean = (origin.value_or(0) + mean_offset) * bins.unit;
    summary.deviation = std::sqrt(std::max(squares / count - mean_offset * mean_offset, 0.0)) * bins.unit;
    return summary;
}

}  // namespace opscope
