#include <algorithm>
#include <cmath>
#include <tuple>

#include "diagram/layout/level.h"
#include "diagram/layout/row.h"

namespace opscope::layout {
namespace {

class Sweep {
public:
    Sweep(const Layers& layers, const Order& order, bool downward, bool use_median)
        : layers_(layers),
          old_order_(order),
          downward_(downward),
          use_median_(use_median),
          count_(static_cast<Index>(order.size())),
          row_(count_),
          index_(count_),
          is_adrift_(count_),
          chain_(count_) {
        Census census = take_census(layers, order);
        old_index_ = std::move(downward ? census.index_at_top : census.index_at_bottom);
    }

    Order run() {
        for (Index step = 0; step < layers_.count; ++step) {
            const Index layer = downward_ ? step : layers_.count - 1 - step;
            enter(downward_ ? layers_.starting[layer] : layers_.ending[layer], step == 0);
            leave(downward_ ? layers_.ending[layer] : layers_.starting[layer]);
        }
        return chain_.order();
    }

private:
    struct Arrival {
        bool has_no_neighbour;
        double wish;
        Index old_place;
        Index item;

        auto operator<=>(const Arrival&) const = default;
    };

    /// Where the item's neighbours in the layer before lie. Those that hang from nothing count only for want of others.
    double wish_of(Index item, std::span<const Index> links) {
        const auto neighbour = [&](Index link) {
            return downward_ ? layers_.links[link].upper : layers_.links[link].lower;
        };
        is_adrift_[item] = std::ranges::all_of(links, [&](Index link) { return is_adrift_[neighbour(link)]; });
        places_.clear();
        for (const Index link : links) {
            if (is_adrift_[item] || !is_adrift_[neighbour(link)]) {
                const double port = downward_ ? layers_.links[link].upper_port : layers_.links[link].lower_port;
                places_.push_back(index_[neighbour(link)] + 0.4 * port / (std::abs(port) + 100));
            }
        }
        if (!use_median_) {
            return std::accumulate(places_.begin(), places_.end(), 0.0) / static_cast<double>(places_.size());
        }
        std::ranges::sort(places_);
        return (places_[places_.size() / 2] + places_[(places_.size() - 1) / 2]) / 2;
    }

    void enter(std::span<const Index> items, bool is_first) {
        arrivals_.clear();
        for (const Index item : items) {
            const auto links = downward_ ? layers_.links_above[item] : layers_.links_below[item];
            is_adrift_[item] = !is_first;
            const double wish = links.empty() ? old_index_[item] : wish_of(item, links);
            arrivals_.push_back({links.empty(), wish, old_order_[item], item});
        }
        std::ranges::sort(arrivals_);
        Index placed = 0;
        for (const Arrival& arrival : arrivals_) {
            auto index = static_cast<Index>(std::max(0.0, std::ceil(arrival.wish)));
            if (!arrival.has_no_neighbour) {
                index += placed++ - static_cast<Index>(std::ranges::lower_bound(vacated_, index) - vacated_.begin());
            }
            insert(std::min(index, row_.size()), arrival.item);
        }
    }

    void insert(Index index, Index item) {
        chain_.insert_after(index == 0 ? kNone : row_.at(index - 1), item);
        row_.insert(index, item);
    }

    void leave(std::span<const Index> items) {
        vacated_.clear();
        for (const Index item : items) {
            vacated_.push_back(index_[item] = row_.index_of(item));
        }
        std::ranges::sort(vacated_);
        for (const Index item : items) {
            row_.erase(item);
        }
    }

    const Layers& layers_;
    const Order& old_order_;
    bool downward_;
    bool use_median_;
    Index count_;
    Row row_;
    std::vector<Index> old_index_;
    std::vector<Index> index_;  ///< in the last layer that the item was in
    std::vector<bool> is_adrift_;
    Chain chain_;
    std::vector<Index> vacated_;
    std::vector<Arrival> arrivals_;
    std::vector<double> places_;
};

}  // namespace

Order sweep(const Layers& layers, const Order& order, bool downward, bool use_median) {
    return Sweep(layers, order, downward, use_median).run();
}

}  // namespace opscope::layout
