#include "exec/cpu/products/staging.h"

#include <numeric>

#include "exec/cpu/inside.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

constexpr std::int64_t kWordsInLine = 16;
/// A block's copy should fill about a quarter of a second-level cache.
constexpr std::int64_t kWordsInBlock = 1 << 16;
constexpr std::int64_t kFewestPositions = 96;
constexpr std::int64_t kMostPositions = 1536;

std::int64_t in_whole_lines(std::int64_t words) {
    return divide_up(words, kWordsInLine) * kWordsInLine;
}

/// A window of one element reads the plane as one long row.
Sliding simplified(const Sliding& sliding) {
    constexpr Sliding::Triple kOnes{1, 1, 1};
    if (sliding.window != kOnes || sliding.stride != kOnes || sliding.before != Sliding::Triple{} ||
        sliding.output != sliding.input) {
        return sliding;
    }
    return {.input = {1, 1, Sliding::volume(sliding.input)}, .output = {1, 1, Sliding::volume(sliding.input)}};
}

struct RowCopy {
    std::int64_t rows;
    std::int64_t target_down;
    std::int64_t source_down;
    std::int64_t count;
    std::int64_t step;
};

/// `kStep` is the step, or 0 for any.
template <int kStep>
void copy_every(Word* target, const Word* source, const RowCopy* given) {
    const RowCopy copy = *given;
    const std::int64_t step = kStep != 0 ? kStep : copy.step;
    for (std::int64_t row = 0; row < copy.rows; ++row) {
#pragma omp simd simdlen(8)  // rows are short
        for (std::int64_t at = 0; at < copy.count; ++at) {
            target[row * copy.target_down + at] = source[row * copy.source_down + at * step];
        }
    }
}

}  // namespace

Staging::Staging(const Sliding& sliding, std::int64_t channels, int threads) : sliding_(simplified(sliding)) {
    choose_block(channels, threads);
    // Rows that shared their copy would have gaps between them, and the result has none.
    axes_ = {plan_axis(0, false), plan_axis(1, true), plan_axis(2, block_[1] == 1)};
    copy_words_ = in_whole_lines(checked_size({axes_[1].length, axes_[2].length}));
    channel_words_ = checked_size(
        {std::ssize(axes_[0].starts), std::ssize(axes_[1].starts), std::ssize(axes_[2].starts), copy_words_});
    // Channels that lie a power of two apart would compete for a few sets of the cache.
    channel_words_ += channel_words_ % (8 * kWordsInLine) == 0 ? kWordsInLine : 0;
}

/// A block is a piece of one long row, or several short rows.
void Staging::choose_block(std::int64_t channels, int threads) {
    const auto [depth, height, width] = sliding_.output;
    const bool is_one_row = height == 1 || width >= kFewestPositions;
    const std::int64_t copies =
        sliding_.window[0] * (is_one_row ? sliding_.window[1] * std::min(sliding_.window[2], sliding_.stride[2])
                                         : sliding_.window[2] * std::min(sliding_.window[1], sliding_.stride[1]));
    const std::int64_t wanted =
        std::clamp(kWordsInBlock / std::max<std::int64_t>(channels * copies, 1), kFewestPositions, kMostPositions);
    if (is_one_row) {
        std::int64_t pieces = std::max<std::int64_t>((width + wanted / 2) / wanted, 1);
        pieces = pieces > 1 && height * depth == 1 ? divide_up(pieces, threads) * threads : pieces;
        const std::int64_t panel = vector_loops().panel_width;
        block_[2] = std::min(divide_up(width, pieces * panel) * panel, width);
    } else {
        // The number of rows that wastes the fewest lanes, where each block also costs a little.
        const auto cost = [&](std::int64_t rows) {
            return height / rows * in_whole_lines(rows * width) + in_whole_lines(height % rows * width) +
                   4 * divide_up(height, rows);
        };
        block_[2] = width;
        for (std::int64_t rows = 2; rows <= std::min(height, std::max<std::int64_t>(2 * wanted / width, 2)); ++rows) {
            block_[1] = cost(rows) <= cost(block_[1]) ? rows : block_[1];
        }
    }
    counts_ = {depth, divide_up(height, block_[1]), divide_up(width, block_[2])};
}

/// Taps whose positions differ by a multiple of the stride can share a copy.
Staging::Axis Staging::plan_axis(int axis, bool may_share) const {
    const std::int64_t taps = sliding_.window[axis];
    const std::int64_t stride = sliding_.stride[axis];
    const std::int64_t dilation = sliding_.dilation[axis];
    const std::int64_t phases = std::min(taps, stride / std::gcd(stride, dilation));
    const std::int64_t longer = block_[axis] + (taps - 1) * dilation / stride;
    const bool shares = may_share && longer < divide_up(taps * block_[axis], phases);
    Axis plan{{}, shares ? longer : block_[axis], shares};
    for (std::int64_t tap = 0; tap < (shares ? phases : taps); ++tap) {
        plan.starts.push_back((shares ? tap * dilation % stride : tap * dilation) - sliding_.before[axis]);
    }
    return plan;
}

Staging::Block Staging::block(std::int64_t number) const {
    const Sliding::Triple& output = sliding_.output;
    const Sliding::Triple first{number / counts_[2] / counts_[1], number / counts_[2] % counts_[1] * block_[1],
                                number % counts_[2] * block_[2]};
    return {first, (first[0] * output[1] + first[1]) * output[2] + first[2],
            std::min(block_[1], output[1] - first[1]) * std::min(block_[2], output[2] - first[2])};
}

std::vector<std::int64_t> Staging::tap_offsets(std::int64_t channels) const {
    const auto copy_of = [&](int axis, std::int64_t tap) { return tap % std::ssize(axes_[axis].starts); };
    const auto shift_of = [&](int axis, std::int64_t tap) {
        return axes_[axis].shares ? tap * sliding_.dilation[axis] / sliding_.stride[axis] : 0;
    };
    const std::int64_t taps = Sliding::volume(sliding_.window);
    std::vector<std::int64_t> offsets(static_cast<std::size_t>(channels * taps));
    for (std::int64_t tap = 0; tap < std::min(taps, std::ssize(offsets)); ++tap) {
        const std::int64_t x = tap % sliding_.window[2];
        const std::int64_t y = tap / sliding_.window[2] % sliding_.window[1];
        const std::int64_t z = tap / sliding_.window[2] / sliding_.window[1];
        const std::int64_t copy =
            (z * std::ssize(axes_[1].starts) + copy_of(1, y)) * std::ssize(axes_[2].starts) + copy_of(2, x);
        offsets[tap] = copy * copy_words_ + shift_of(1, y) * axes_[2].length + shift_of(2, x);
    }
    for (std::int64_t at = taps; at < std::ssize(offsets); ++at) {
        offsets[at] = offsets[at - taps] + channel_words_;
    }
    return offsets;
}

/// One copy, whose first element is that of the plane at (y, x).
void Staging::copy_rows(Word* target, const Word* plane, std::int64_t y, std::int64_t x, Word padding) const {
    const std::int64_t width = axes_[2].length;
    const Inside rows(y, sliding_.stride[1], axes_[1].length, sliding_.input[1]);
    const Inside columns(x, sliding_.stride[2], width, sliding_.input[2]);
    if (rows.first == rows.last || columns.first == columns.last) {
        std::fill_n(target, copy_words_, padding);
        return;
    }
    const RowCopy copy{rows.last - rows.first, width, sliding_.stride[1] * sliding_.input[2],
                       columns.last - columns.first, sliding_.stride[2]};
    const Word* source =
        plane + (y + rows.first * sliding_.stride[1]) * sliding_.input[2] + x + columns.first * copy.step;
    Word* first = target + rows.first * width + columns.first;
    Word* last = first + (copy.rows - 1) * width + copy.count;
    if (copy.step == 1 && (copy.rows == 1 || copy.source_down == width)) {
        std::copy(source, source + (last - first), first);
    } else {
        static const std::array kCopies{best_build<copy_every<0>>(), best_build<copy_every<1>>(),
                                        best_build<copy_every<2>>()};
        kCopies[copy.step <= 2 ? copy.step : 0](first, source, &copy);
    }
    std::fill(target, first, padding);
    for (std::int64_t gap = copy.count; gap < width; ++gap) {
        for (std::int64_t row = 0; row + 1 < copy.rows; ++row) {
            first[row * width + gap] = padding;
        }
    }
    std::fill(last, target + copy_words_, padding);
}

void Staging::copy_channel(Word* target, const Word* plane, const Block& block, Word padding) const {
    const std::int64_t slice = sliding_.input[1] * sliding_.input[2];
    for (const std::int64_t z_start : axes_[0].starts) {
        const std::int64_t z = block.first[0] * sliding_.stride[0] + z_start;
        for (const std::int64_t y_start : axes_[1].starts) {
            for (const std::int64_t x_start : axes_[2].starts) {
                if (z >= 0 && z < sliding_.input[0]) {
                    copy_rows(target, plane + z * slice, block.first[1] * sliding_.stride[1] + y_start,
                              block.first[2] * sliding_.stride[2] + x_start, padding);
                } else {
                    std::fill_n(target, copy_words_, padding);
                }
                target += copy_words_;
            }
        }
    }
}

}  // namespace opscope::exec
