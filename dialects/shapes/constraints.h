#pragma once

#include <unordered_map>
#include <vector>

#include "dialects/shapes/extent.h"

namespace opscope::dialects {

/// What a node asks of two extents.
struct Constraint {
    enum class Kind : std::uint8_t {
        Equal,
        AtLeast,    ///< left >= right
        Broadcast,  ///< they are equal, or one is 1
    };
    Kind kind = Kind::Equal;
    Extent left;
    Extent right;
    /// If not, it is only what the graph's author most likely meant.
    bool is_certain = true;
};

/// Values for the open sizes of a graph, and what follows from them. Copy it to try a choice out.
/// Where two certain constraints clash, the first stands and the clash is counted.
class Assignment {
public:
    explicit Assignment(std::vector<Constraint> constraints = {});

    /// The extent with all that is known put in.
    Extent resolve(const Extent& extent) const;
    /// The symbols that an extent still depends on, the oldest first.
    Extents open_symbols(const Extent& extent) const;
    /// The least value of a symbol that its constraints allow, as far as they show it.
    std::int64_t least(const Extent& symbol) const;

    void equate(const Extent& left, const Extent& right);
    /// Takes axes that broadcast to be equal, and follows the constraints that are not certain.
    void assume_the_usual();

    std::int64_t clashes() const { return clashes_; }
    /// Grows with the time that a copy and a choice take.
    std::size_t size() const { return pending_.size() + bound_.size(); }

private:
    void propagate();
    /// Whether the constraint has nothing more to tell.
    bool settle(Constraint& constraint);
    bool settle_equal(const Extent& difference, bool is_certain);
    bool settle_extreme(const Extent& difference, bool is_certain);
    bool settle_at_least(const Extent& difference, bool is_certain);
    bool settle_broadcast(const Constraint& constraint);
    void bind(const Atom& symbol, const Extent& value);
    Extent resolve(const std::shared_ptr<const Atom>& atom) const;

    std::vector<Constraint> pending_;
    mutable std::unordered_map<std::uint64_t, Extent> bound_;     ///< by the key of a symbol
    mutable std::unordered_map<std::uint64_t, Extent> resolved_;  ///< by the key of an atom, until the next binding
    std::unordered_map<std::uint64_t, std::int64_t> least_;
    mutable int depth_ = 0;
    std::int64_t clashes_ = 0;
    std::int64_t work_left_;
    bool assumes_the_usual_ = false;
};

}  // namespace opscope::dialects
