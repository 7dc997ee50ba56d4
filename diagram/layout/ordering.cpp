#include <algorithm>
#include <tuple>

#include "diagram/layout/level.h"
#include "diagram/layout/sifting.h"

namespace opscope::layout {
namespace {

/// Depth first from the outputs or from the inputs, which draws a tree with no crossing and its inputs in order.
Order walk_order(const Layers& layers, bool from_outputs) {
    const Buckets& onward = from_outputs ? layers.links_above : layers.links_below;
    const Buckets& back = from_outputs ? layers.links_below : layers.links_above;
    const auto port = [&](Index link) {
        return from_outputs ? layers.links[link].lower_port : layers.links[link].upper_port;
    };
    Order order(layers.items.size(), kNone);
    Index place = 0;
    std::vector<Index> stack;
    std::vector<Index> links;
    for (Index root = 0; root < order.size(); ++root) {
        stack.assign(back[root].empty() ? 1 : 0, root);
        while (!stack.empty()) {
            const Index item = stack.back();
            stack.pop_back();
            if (order[item] != kNone) {
                continue;
            }
            order[item] = place++;
            links.assign(onward[item].begin(), onward[item].end());
            std::ranges::sort(links, std::greater(), [&](Index link) { return std::pair(port(link), link); });
            for (const Index link : links) {
                stack.push_back(from_outputs ? layers.links[link].upper : layers.links[link].lower);
            }
        }
    }
    return order;
}

/// Tries orders until none crosses or the budget is spent. The budget counts steps, not time, so results repeat.
class Search {
public:
    Search(const Layers& layers, double share, const Progress& progress)
        : layers_(layers),
          progress_(progress),
          sifter_(layers),
          sweep_cost_(12 * std::ssize(layers.items)),
          budget_(std::min(static_cast<std::int64_t>(share * kSmallGraphBudget), 6000 * std::ssize(layers.items)) +
                  8 * sweep_cost_),
          can_sift_(sifter_.round_cost() < budget_ / 2) {}

    Order run() {
        const std::int64_t kept_for_wandering = can_sift_ ? budget_ / 10 : 0;
        for (int start = 0; budget_ > kept_for_wandering && !is_perfect(); ++start) {
            Order order = start < 2 ? walk_order(layers_, start == 0) : shuffled();
            consider(order);
            for (int pass = 0; pass < 6 && budget_ > kept_for_wandering && !is_perfect(); ++pass) {
                order = sweep(layers_, order, (pass + start) % 2 == 0, (pass / 2 + start / 2) % 2 == 0);
                budget_ -= sweep_cost_;
                if (pass > 0) {
                    settle(order, 1);
                }
                consider(order);
            }
        }
        if (can_sift_) {
            wander();
        }
        return std::move(best_);
    }

private:
    static constexpr double kSmallGraphBudget = 3e6;

    bool is_perfect() const { return !best_.empty() && least_.crossings == 0; }

    /// Whether a round of sifting is not much dearer than a sweep.
    bool is_narrow() const { return can_sift_ && sifter_.round_cost() < 8 * sweep_cost_; }

    Order shuffled() {
        Order order(layers_.items.size());
        for (Index item = 0; item < order.size(); ++item) {
            order[item] = item;
            std::swap(order[item], order[random_() % (item + 1)]);
        }
        return order;
    }

    std::int64_t sift(Order& order, bool wander) {
        progress_.throw_if_stopped();
        budget_ -= sifter_.round_cost();
        return sifter_.sift(order, wander);
    }

    /// Sifts until `patience` rounds in a row have not helped.
    void settle(Order& order, int patience) {
        for (int idle = 0; is_narrow() && idle < patience && budget_ > 0;) {
            idle = sift(order, true) > 0 ? 0 : idle + 1;
        }
    }

    /// Walks on from the best order, then puts inputs back in order.
    void wander() {
        Order order = best_;
        while (budget_ > sifter_.round_cost() && !is_perfect()) {
            if (sift(order, true) > 0) {
                consider(order);
            }
        }
        order = best_;
        for (int round = 0; round < 2 && !(is_perfect() && least_.swapped_inputs == 0); ++round) {
            sift(order, false);
            consider(order);
        }
    }

    static std::pair<std::int64_t, std::int64_t> score(const Census& census) {
        return {census.crossings, census.swapped_inputs};
    }

    void consider(const Order& order) {
        progress_.throw_if_stopped();
        Census census = take_census(layers_, order);
        budget_ -= sweep_cost_ / 4;
        if (!best_.empty() && is_narrow() && census.crossings > 0) {
            budget_ -= sweep_cost_ / 4;
            if (std::optional<Order> spliced = splice(layers_, best_, least_, order, census)) {
                keep_if_better(*spliced, take_census(layers_, *spliced));
            }
        }
        keep_if_better(order, std::move(census));
    }

    void keep_if_better(const Order& order, Census census) {
        if (best_.empty() || score(census) < score(least_)) {
            least_ = std::move(census);
            best_ = order;
        }
    }

    const Layers& layers_;
    const Progress& progress_;
    Sifter sifter_;
    std::int64_t sweep_cost_;
    std::int64_t budget_;
    bool can_sift_;
    Order best_;
    Census least_;
    std::minstd_rand random_;
};

}  // namespace

Order order_items(const Layers& layers, double share, const Progress& progress) {
    return Search(layers, share, progress).run();
}

}  // namespace opscope::layout
