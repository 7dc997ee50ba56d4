// A convolution as a product of the filters, read where they lie, with the staged input of each block.
#include "exec/cpu/products/products.h"
#include "exec/cpu/products/staging.h"

namespace opscope::exec {

void CpuProducts::for_each_block(const WordConvolution& convolution, const BlockVisit& visit) {
    constexpr std::int64_t kWorthAThread = 1 << 19;
    constexpr std::int64_t kReadPastTheEnd = 16;
    constexpr std::int64_t kCostOfStaging = 8;  // as so many more filters
    const Tensor& result = convolution.result;
    if (result.size() == 0) {
        return;
    }
    const std::int64_t channels = convolution.channels;
    Sliding sliding = convolution.sliding;
    if (channels == 0) {
        sliding.window = {1, 1, 1};  // filters with no elements may claim a window of any size
    }
    const Staging staging(sliding, channels, pool_.threads());
    const std::int64_t staged_words = checked_size({channels, staging.channel_words()}) + kReadPastTheEnd;
    const Tensor scratch(memory_, DType::UInt32, {pool_.threads(), staged_words});
    const std::vector<std::int64_t> taps = staging.tap_offsets(channels);
    const std::int64_t depth = std::ssize(taps);
    const std::int64_t input_size = Sliding::volume(convolution.sliding.input);
    const std::int64_t output_size = Sliding::volume(convolution.sliding.output);

    // With too few blocks to keep the threads even, they share the filters of each.
    const std::int64_t filters = result.dim(1) / convolution.groups;
    const std::int64_t blocks = result.dim(0) * convolution.groups * staging.blocks();
    const bool shares_filters = blocks < 4 * pool_.threads() && filters >= 32 * pool_.threads();
    const std::int64_t parts = shares_filters ? pool_.threads() : 1;
    const std::int64_t part = divide_up(filters, 8 * parts) * 8;
    const std::int64_t work = (std::min(part, filters) + kCostOfStaging) * (depth + 1) * staging.positions_in_block();
    pool_.share(blocks * parts, kWorthAThread / work, [&](std::int64_t begin, std::int64_t end, int worker) {
        Word* staged = scratch.data<Word>() + worker * staged_words;
        for (std::int64_t task = begin; task < end; ++task) {
            progress_.throw_if_stopped();
            const std::int64_t set = task / parts / staging.blocks();  // counts the groups of all images
            const Staging::Block block = staging.block(task / parts % staging.blocks());
            for (std::int64_t channel = 0; channel < channels && (task == begin || task % parts == 0); ++channel) {
                staging.copy_channel(staged + channel * staging.channel_words(),
                                     convolution.images + (set * channels + channel) * input_size, block,
                                     convolution.padding);
            }
            const std::int64_t first = std::min(task % parts * part, filters);
            const std::int64_t filter = set % convolution.groups * filters + first;
            visit({.rows = std::min(part, filters - first),
                   .columns = block.positions,
                   .depth = depth,
                   .c = result.data<Word>() + (set * filters + first) * output_size + block.offset,
                   .c_down = output_size,
                   .a = convolution.filters + filter * depth,
                   .a_down = depth,
                   .b = staged,
                   .b_rows = taps.data()},
                  filter, worker);
        }
    });
}

void CpuProducts::convolve(const Sliding& sliding, std::int64_t groups, const Tensor& result, const Tensor& images,
                           const Tensor& filters, const Tensor& bias) {
    const WordConvolution convolution{
        sliding, groups, result, images.data<Word>(), filters.dim(1), filters.data<Word>()};
    for_each_block(convolution, [&](Tile tile, std::int64_t first_filter, int) {
        tile.bias = bias ? bias.data<Word>() + first_filter : nullptr;
        loops_.multiply_floats(tile);
    });
}

}  // namespace opscope::exec
