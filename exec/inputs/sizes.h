#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace opscope::exec {

/// An integer that is the size of an axis, or that a graph computes from such sizes.
using SizeId = std::uint32_t;

/// Unknown integers, and what has been learnt of them. Where two facts clash the first stands, and the run
/// will explain the clash.
class Sizes {
public:
    /// Equals anything and learns nothing, as the -1 in the shape for a Reshape, which several may share.
    static constexpr SizeId kAny = 0;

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
    /// Gives a negative number for arguments that do not fit.
    using Function = std::function<std::int64_t(const std::vector<std::int64_t>&)>;
    /// Tells only of the result, once all arguments are known.
    void add_function(SizeId result, std::vector<SizeId> arguments, Function function) {
        relations_.push_back({false, result, std::move(arguments), std::move(function)});
    }

    /// Solves the relations that have one unknown left.
    void solve();

    std::size_t count() const { return entries_.size(); }
    /// How often a fact has clashed with earlier ones.
    std::int64_t clashes() const { return clashes_; }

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
        Function function;  ///< empty for a sum or a product
    };

    SizeId root(SizeId size) const;
    /// Whether it has nothing more to tell.
    bool solve(const Relation& relation);
    bool apply_function(const Relation& relation);
    /// Like set, but a negative value is a clash.
    void conclude(SizeId size, std::int64_t value);

    mutable std::vector<Entry> entries_{Entry()};
    std::vector<Relation> relations_;
    std::int64_t clashes_ = 0;
};

}  // namespace opscope::exec
