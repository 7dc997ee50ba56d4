#pragma once

#include <array>
#include <vector>

#include "exec/core/backend.h"
#include "exec/cpu/vectors/loops.h"

namespace opscope::exec {

/// Cuts a convolution's result into blocks, and copies the input of a block so that each tap of the window reads one
/// contiguous run of it. Where they can, taps share a copy and differ by a shift, so it is far smaller than unfolding.
class Staging {
public:
    /// The result must not be empty. `channels` are those of one group.
    Staging(const Sliding& sliding, std::int64_t channels, int threads);

    struct Block {
        Sliding::Triple first{};
        std::int64_t offset = 0;  ///< in a plane of the result, where its positions are contiguous
        std::int64_t positions = 0;
    };
    std::int64_t blocks() const { return Sliding::volume(counts_); }
    Block block(std::int64_t number) const;
    std::int64_t positions_in_block() const { return Sliding::volume(block_); }

    /// Of one channel's copy.
    std::int64_t channel_words() const { return channel_words_; }
    /// Where each tap of each channel starts.
    std::vector<std::int64_t> tap_offsets(std::int64_t channels) const;
    void copy_channel(Word* target, const Word* plane, const Block& block, Word padding) const;

private:
    struct Axis {
        std::vector<std::int64_t> starts;  ///< of each copy: the input position that it begins at, for output 0
        std::int64_t length = 1;           ///< of each copy
        bool shares = false;
    };

    void choose_block(std::int64_t channels, int threads);
    Axis plan_axis(int axis, bool may_share) const;
    void copy_rows(Word* target, const Word* plane, std::int64_t y, std::int64_t x, Word padding) const;

    Sliding sliding_;
    Sliding::Triple block_{1, 1, 1};
    Sliding::Triple counts_{};
    std::array<Axis, 3> axes_;
    std::int64_t copy_words_ = 0;
    std::int64_t channel_words_ = 0;
};

}  // namespace opscope::exec
