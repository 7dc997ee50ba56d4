#include "diagram/layout/sifting.h"

#include <algorithm>

namespace opscope::layout {
namespace {

/// Against 1 for two inputs in the wrong order.
constexpr std::int64_t kCrossingCost = 1024;

template <class Number>
std::int64_t sign_of_rise(Number from, Number to) {
    return static_cast<int>(from < to) - static_cast<int>(to < from);
}

}  // namespace

Sifter::Sifter(const Layers& layers) : layers_(layers) {
    std::int64_t passing = 0;
    for (Index layer = 0; layer < layers.count; ++layer) {
        std::int64_t links = 0;
        for (const Index item : layers.starting[layer]) {
            links += 1 + std::ssize(layers.links_above[item]) + std::ssize(layers.links_below[item]);
        }
        round_cost_ += links * (6 * passing + links) / 8 + links;
        passing += std::ssize(layers.starting[layer]) - std::ssize(layers.ending[layer]);
    }
}

void Sifter::index_layers() {
    present_.resize(layers_.count);
    for (Index item = 0; item < layers_.items.size(); ++item) {
        for (Index layer = layers_.items[item].top; layer <= layers_.items[item].bottom; ++layer) {
            present_[layer].push_back(item);
        }
    }
}

std::int64_t Sifter::sift(Order& order, bool wander) {
    if (present_.empty()) {
        index_layers();
    }
    key_.assign(order.begin(), order.end());
    swap_cost_ = wander ? 0 : 1;
    std::int64_t gain = 0;
    const bool downward = random_() % 2 == 0;
    for (Index step = 0; step < layers_.count; ++step) {
        for (const Index item : layers_.starting[downward ? step : layers_.count - 1 - step]) {
            gain += sift_item(item, wander);
        }
    }
    rivals_.clear();
    for (Index item = 0; item < key_.size(); ++item) {
        rivals_.emplace_back(key_[item], item);
    }
    std::ranges::sort(rivals_);
    for (Index place = 0; place < rivals_.size(); ++place) {
        order[rivals_[place].second] = place;
    }
    return (gain + kCrossingCost / 2) / kCrossingCost;
}

std::int64_t Sifter::sift_item(Index item, bool wander) {
    rivals_.clear();
    const auto meet = [&](std::span<const Index> others) {
        for (const Index other : others) {
            if (other != item) {
                rivals_.emplace_back(key_[other], other);
            }
        }
    };
    meet(present_[layers_.items[item].top]);
    for (Index layer = layers_.items[item].top + 1; layer <= layers_.items[item].bottom; ++layer) {
        meet(layers_.starting[layer]);
    }
    if (rivals_.empty()) {
        return 0;
    }
    std::ranges::sort(rivals_, {}, &std::pair<double, Index>::first);

    std::int64_t cost = 0;
    std::int64_t cost_now = 0;
    std::int64_t least = 0;
    std::size_t best = 0;
    std::size_t ties = 1;
    for (std::size_t passed = 1; passed <= rivals_.size(); ++passed) {
        cost += passing_cost(item, rivals_[passed - 1].second);
        if (rivals_[passed - 1].first < key_[item]) {
            cost_now = cost;
        }
        if (cost < least) {
            ties = 1;
        } else if (cost == least) {
            ++ties;
        }
        if (cost < least || (cost == least && wander && random_() % ties == 0)) {
            least = cost;
            best = passed;
        }
    }
    if (least < cost_now || wander) {
        const double low = best > 0 ? rivals_[best - 1].first : rivals_.front().first - 2;
        const double high = best < rivals_.size() ? rivals_[best].first : rivals_.back().first + 2;
        // An uneven split keeps the keys of items in different layers apart.
        key_[item] = low + (high - low) * (0.25 + 0.5 * static_cast<double>(random_()) / std::minstd_rand::max());
    }
    return cost_now - least;
}

/// What it costs for the item to go from just left of the other to just right of it.
std::int64_t Sifter::passing_cost(Index item, Index other) const {
    return side_cost<true>(item, other) + side_cost<false>(item, other);
}

template <bool kAbove>
std::int64_t Sifter::side_cost(Index item, Index other) const {
    const Buckets& links = kAbove ? layers_.links_above : layers_.links_below;
    const auto far_key = [&](Index link) {
        return key_[kAbove ? layers_.links[link].upper : layers_.links[link].lower];
    };
    const std::int64_t other_reaches_further =
        kAbove ? sign_of_rise(layers_.items[other].top, layers_.items[item].top)
               : sign_of_rise(layers_.items[item].bottom, layers_.items[other].bottom);
    std::int64_t cost = 0;
    if (other_reaches_further != 0) {
        for (const Index link : links[other_reaches_further > 0 ? item : other]) {
            cost += sign_of_rise(far_key(link), key_[other]);
        }
        return cost * other_reaches_further * kCrossingCost;
    }
    for (const Index mine : links[item]) {
        for (const Index theirs : links[other]) {
            const Link& a = layers_.links[mine];
            const Link& b = layers_.links[theirs];
            if (kAbove ? a.upper != b.upper : a.lower != b.lower) {
                cost += sign_of_rise(far_key(mine), far_key(theirs)) * kCrossingCost;
            } else if (kAbove) {
                cost += sign_of_rise(a.upper_port, b.upper_port) * kCrossingCost;
            } else {
                cost += sign_of_rise(a.lower_port, b.lower_port) * (a.lower_is_free ? swap_cost_ : kCrossingCost);
            }
        }
    }
    return cost;
}

}  // namespace opscope::layout
