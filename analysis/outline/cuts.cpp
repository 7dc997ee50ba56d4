#include "analysis/outline/cuts.h"

#include <algorithm>
#include <cstdlib>

namespace opscope::outline {
namespace {

constexpr std::uint32_t kSmallestRegion = 3;

/// A place in the middle half of the range.
std::uint32_t best_cut(const Level& level, const std::vector<std::uint32_t>& widths, Range range) {
    const auto cost = [&](std::uint32_t at) {
        const bool breaks_chain = std::ranges::count(level.dag.sources[at], at - 1) > 0;
        const std::int64_t off_centre = std::abs(2 * std::int64_t{at} - range.begin - range.end);
        return std::tuple(widths[at] + (breaks_chain ? 1 : 0), breaks_chain, off_centre);
    };
    const std::uint32_t margin = std::max(range.size() / 4, 1U);
    std::uint32_t best = range.begin + margin;
    for (std::uint32_t at = best; at <= range.end - margin; ++at) {
        best = cost(at) < cost(best) ? at : best;
    }
    return best;
}

}  // namespace

std::vector<Range> single_entry_regions(const Level& level) {
    const std::vector<std::uint32_t> widths = cut_widths(level);
    std::vector<Range> regions;
    std::uint32_t begin = 0;
    for (std::uint32_t end = 1; end <= level.size(); ++end) {
        if (widths[end] <= 1) {
            const Range range{begin, end};
            if (range.size() >= kSmallestRegion && 5 * range.size() <= 4 * level.size()) {
                regions.push_back(range);
            }
            begin = end;
        }
    }
    return regions;
}

std::vector<Range> quarters(const Level& level) {
    const std::vector<std::uint32_t> widths = cut_widths(level);
    const std::uint32_t middle = best_cut(level, widths, {0, level.size()});
    std::vector<Range> pieces;
    for (const Range half : {Range{0, middle}, Range{middle, level.size()}}) {
        if (half.size() > 1) {
            const std::uint32_t cut = best_cut(level, widths, half);
            pieces.push_back({half.begin, cut});
            pieces.push_back({cut, half.end});
        }
    }
    std::erase_if(pieces, [](Range piece) { return piece.size() < 2; });
    return pieces;
}

}  // namespace opscope::outline
