#include <algorithm>

#include "diagram/layout/level.h"

namespace opscope::layout {
namespace {

using Rows = std::vector<std::vector<Index>>;

/// Each layer's items from left to right.
Rows rows_of(const Layers& layers, const Order& order) {
    std::vector<Index> items(order.size());
    for (Index item = 0; item < order.size(); ++item) {
        items[order[item]] = item;
    }
    Rows rows(layers.count);
    for (const Index item : items) {
        for (Index layer = layers.items[item].top; layer <= layers.items[item].bottom; ++layer) {
            rows[layer].push_back(item);
        }
    }
    return rows;
}

Order order_of(const Layers& layers, const Rows& rows) {
    Chain chain(static_cast<Index>(layers.items.size()));
    for (Index layer = 0; layer < layers.count; ++layer) {
        Index left = kNone;
        for (const Index item : rows[layer]) {
            if (layers.items[item].top == layer) {
                chain.insert_after(left, item);
            }
            left = item;
        }
    }
    return chain.order();
}

}  // namespace

std::optional<Order> splice(const Layers& layers, const Order& best, const Census& of_best, const Order& other,
                            const Census& of_other) {
    Rows rows = rows_of(layers, best);
    Rows offered = rows_of(layers, other);
    bool is_better = false;
    for (int side = 0; side < 2 && !is_better; ++side) {
        Index first = 0;
        std::int64_t gain = 0;
        for (Index layer = 0; layer <= layers.count; ++layer) {
            gain += layer < layers.count ? of_best.crossings_above[layer] - of_other.crossings_above[layer] : 0;
            if (layer == layers.count || rows[layer] == offered[layer]) {
                if (gain > 0) {
                    std::copy(offered.begin() + first, offered.begin() + layer, rows.begin() + first);
                    is_better = true;
                }
                first = layer;
                gain = 0;
            }
        }
        std::ranges::for_each(offered, std::ranges::reverse);  // a mirror image crosses as often
    }
    return is_better ? std::optional(order_of(layers, rows)) : std::nullopt;
}

}  // namespace opscope::layout
