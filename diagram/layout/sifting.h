#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "diagram/layout/level.h"

namespace opscope::layout {

/// Moves one item at a time, a whole segment included, to the place where it crosses least.
class Sifter {
public:
    explicit Sifter(const Layers& layers);

    /// About how many steps one round takes. It grows with the square of a layer's width.
    std::int64_t round_cost() const { return round_cost_; }

    /// Sifts every item once, and returns how many crossings went. With `wander`, items also move
    /// between places that are equally good and inputs may change sides, which opens the way for later moves.
    std::int64_t sift(Order& order, bool wander);

private:
    void index_layers();
    std::int64_t sift_item(Index item, bool wander);
    std::int64_t passing_cost(Index item, Index other) const;
    template <bool kAbove>
    std::int64_t side_cost(Index item, Index other) const;

    const Layers& layers_;
    std::int64_t round_cost_ = 0;
    std::vector<std::vector<Index>> present_;  ///< by layer
    std::vector<double> key_;
    std::vector<std::pair<double, Index>> rivals_;
    std::int64_t swap_cost_ = 0;
    std::minstd_rand random_;
};

}  // namespace opscope::layout
