#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "diagram/layout/level.h"

namespace opscope::layout {
namespace {

/// A Fenwick tree: how many of the numbers added so far lie below a given one.
class Tally {
public:
    void reset(std::size_t size) { sums_.assign(size + 1, 0); }

    void add(std::size_t number, int count) {
        for (++number; number < sums_.size(); number += number & -number) {
            sums_[number] += count;
        }
    }

    Index below(std::size_t number) const {
        int sum = 0;
        for (; number > 0; number &= number - 1) {
            sum += sums_[number];
        }
        return sum;
    }

private:
    std::vector<int> sums_;
};

/// Counts the crossings among the links of one gap between layers.
class GapCounter {
public:
    GapCounter(const Layers& layers, const Order& order) : layers_(layers), order_(order) {}

    void count(Index lower_layer, Census& census) {
        ends_.clear();
        for (const Index item : layers_.starting[lower_layer]) {
            for (const Index index : layers_.links_above[item]) {
                const Link& link = layers_.links[index];
                const std::int64_t passed = census.passing_below[link.upper];
                census.crossings += std::abs(passed - census.passing_above[item]);
                ends_.push_back({order_[item], link.lower_is_free ? 0 : link.lower_port, order_[link.upper],
                                 link.upper_port, link.lower_port});
            }
        }
        if (ends_.size() > 1) {
            count_inversions(census);
        }
    }

private:
    struct Ends {
        Index lower;
        float fixed_port;
        Index upper;
        float upper_port;
        float position;
        Index place_below = 0;
    };

    void count_inversions(Census& census) {
        std::ranges::sort(ends_, {}, [](const Ends& e) {
            return std::tuple(e.lower, e.fixed_port, e.upper, e.upper_port, e.position);
        });
        for (Index at = 1; at < ends_.size(); ++at) {
            ends_[at].place_below = at;
            const bool swapped = ends_[at].lower == ends_[at - 1].lower && ends_[at].position < ends_[at - 1].position;
            census.swapped_inputs += swapped ? 1 : 0;
        }
        std::ranges::sort(ends_, {}, [](const Ends& e) { return std::tuple(e.upper, e.upper_port, e.place_below); });
        seen_.reset(ends_.size());
        for (Index at = 0; at < ends_.size(); ++at) {
            census.crossings += at - seen_.below(ends_[at].place_below);
            seen_.add(ends_[at].place_below, 1);
        }
    }

    const Layers& layers_;
    const Order& order_;
    std::vector<Ends> ends_;
    Tally seen_;
};

}  // namespace

Census take_census(const Layers& layers, const Order& order) {
    const std::vector<Index> zeros(order.size());
    Census census{zeros, zeros, zeros, zeros};
    Tally present;
    present.reset(order.size());
    const auto note = [&](std::span<const Index> items, std::vector<Index>& on_left) {
        for (const Index item : items) {
            on_left[item] = present.below(order[item]);
        }
    };
    const auto add = [&](std::span<const Index> items, int count) {
        for (const Index item : items) {
            present.add(order[item], count);
        }
    };
    GapCounter gaps(layers, order);
    for (Index layer = 0; layer < layers.count; ++layer) {
        note(layers.starting[layer], census.passing_above);
        const std::int64_t before = census.crossings;
        gaps.count(layer, census);
        census.crossings_above.push_back(census.crossings - before);
        add(layers.starting[layer], 1);
        note(layers.starting[layer], census.index_at_top);
        note(layers.ending[layer], census.index_at_bottom);
        add(layers.ending[layer], -1);
        note(layers.ending[layer], census.passing_below);
    }
    return census;
}

}  // namespace opscope::layout
