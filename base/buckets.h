#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace opscope {

/// The numbers below `count`, grouped by a key: the edges of each node, or the nodes of each layer.
class Buckets {
public:
    Buckets() = default;

    /// A number whose key is not below `keys` is left out. Each bucket is in rising order.
    template <class KeyOf>
    Buckets(std::size_t keys, std::size_t count, KeyOf key_of) : starts_(keys + 2) {
        for (std::uint32_t number = 0; number < count; ++number) {
            if (const std::size_t key = key_of(number); key < keys) {
                ++starts_[key + 2];
            }
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        numbers_.resize(starts_.back());
        for (std::uint32_t number = 0; number < count; ++number) {
            if (const std::size_t key = key_of(number); key < keys) {
                numbers_[starts_[key + 1]++] = number;
            }
        }
    }

    /// The indices of `things`, grouped by one of their members.
    template <class Thing>
    Buckets(std::size_t keys, const std::vector<Thing>& things, std::uint32_t Thing::*key)
        : Buckets(keys, things.size(), [&](std::uint32_t index) { return things[index].*key; }) {}

    std::span<const std::uint32_t> operator[](std::size_t key) const {
        return {numbers_.data() + starts_[key], starts_[key + 1] - starts_[key]};
    }

private:
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> numbers_;
};

}  // namespace opscope
