#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace opscope::exec {

/// An integer that is the size of an axis, or that a graph computes from such sizes.
using SizeId = std::uint32_t;

/// Unknown integers, and what has been learnt of them. Where two facts clash the first stands, and the run
/// will explain the clash.
class Sizes {
public:
    /// A negative value stands for an unknown one.
    SizeId make(std::int64_t value = -1);
    std::optional<std::int64_t> value(SizeId size) const;
    /// The least that the graph's constant indices allow.
    std::int64_t least(SizeId size) const { return entries_[root(size)].least; }

    void set(SizeId size, std::int64_t value) { equate(size, make(value)); }
    void equate(SizeId first, SizeId second);
    void at_least(SizeId size, std::int64_t value);
    void add_sum(SizeId total, std::vector<SizeId> terms) { relations_.push_back({false, total, std::move(terms)}); }
    void add_product(SizeId total, std::vector<SizeId> terms) { relations_.push_back({true, total, std::move(terms)}); }

    /// Solves the sums and products that have one unknown left.
    void solve();

private:
    struct Entry {
        SizeId parent = 0;
        std::int64_t value = -1;
        std::int64_t least = 0;
    };

    struct Relation {
        bool multiplies = false;
        SizeId total = 0;
        std::vector<SizeId> terms;
    };

    SizeId root(SizeId size) const;
    /// Whether it has nothing more to tell.
    bool solve(const Relation& relation);

    mutable std::vector<Entry> entries_;
    std::vector<Relation> relations_;
};

}  // namespace opscope::exec
