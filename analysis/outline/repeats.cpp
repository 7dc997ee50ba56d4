#include "analysis/outline/repeats.h"

#include <algorithm>
#include <map>
#include <queue>

namespace opscope::outline {
namespace {

/// Compares any two stretches of tokens in constant time.
class Sequence {
public:
    explicit Sequence(const Level& level) {
        constexpr std::uint64_t kBase = 0x9E3779B97F4A7C15ULL;
        for (const Unit& unit : level.units) {
            sums_.push_back(sums_.back() * kBase + unit.token);
            powers_.push_back(powers_.back() * kBase);
        }
    }

    std::uint32_t size() const { return static_cast<std::uint32_t>(sums_.size() - 1); }

    /// The longest range around `at` in which each token equals the one `period` later, with those later ones.
    Range periodic_around(std::uint32_t at, std::uint32_t period) const {
        const std::uint32_t after =
            longest(size() - at - period, [&](std::uint32_t length) { return repeats(at, length, period); });
        const std::uint32_t before =
            after == 0 ? 0 : longest(at, [&](std::uint32_t length) { return repeats(at - length, length, period); });
        return {at - before, at + after + period};
    }

private:
    std::uint64_t hash(std::uint32_t begin, std::uint32_t length) const {
        return sums_[begin + length] - sums_[begin] * powers_[length];
    }

    bool repeats(std::uint32_t begin, std::uint32_t length, std::uint32_t period) const {
        return hash(begin, length) == hash(begin + period, length);
    }

    /// Most matches end at once, so the steps grow before they shrink.
    template <class Holds>
    static std::uint32_t longest(std::uint32_t most, Holds holds) {
        std::uint32_t length = 0;
        std::uint32_t step = 1;
        for (; length + step <= most && holds(length + step); step *= 2) {
            length += step;
        }
        for (step /= 2; step > 0; step /= 2) {
            length += length + step <= most && holds(length + step) ? step : 0;
        }
        return length;
    }

    std::vector<std::uint64_t> sums_{0};
    std::vector<std::uint64_t> powers_{1};
};

struct Periodic {
    Range range;
    std::uint32_t period = 0;

    std::uint32_t count() const { return range.size() / period; }
    /// What showing it once would save comes first. That prefers the shortest period of a run.
    bool operator<(const Periodic& other) const {
        const auto key = [](const Periodic& run) {
            return std::tuple((run.count() - 1) * run.period, ~run.period, ~run.range.begin);
        };
        return key(*this) < key(other);
    }
};

/// A run of two turns or more holds a multiple of its period, so only those places are tried.
std::priority_queue<Periodic> periodic_ranges(const Sequence& sequence) {
    std::priority_queue<Periodic> found;
    for (std::uint32_t period = 1; 2 * period <= sequence.size(); ++period) {
        for (std::uint32_t at = 0; at + period < sequence.size(); at += period) {
            const Range range = sequence.periodic_around(at, period);
            if (range.size() >= 2 * period) {
                found.push({range, period});
                at = (range.end - period - 1) / period * period;
            }
        }
    }
    return found;
}

/// What the chosen runs leave of a range.
std::vector<Range> free_pieces(const std::map<std::uint32_t, Tandem>& by_end, Range range) {
    std::vector<Range> pieces;
    for (auto taken = by_end.upper_bound(range.begin); taken != by_end.end() && taken->second.begin < range.end;
         ++taken) {
        if (taken->second.begin > range.begin) {
            pieces.push_back({range.begin, taken->second.begin});
        }
        range.begin = taken->first;
    }
    if (range.begin < range.end) {
        pieces.push_back(range);
    }
    return pieces;
}

/// Among equal cuts the last is taken, since a block tends to end as the one before it did.
Tandem aligned(const Periodic& run, const std::vector<std::uint32_t>& widths) {
    Tandem tandem{run.range.begin, run.period, run.count()};
    for (std::uint32_t begin = tandem.begin; begin + tandem.whole().size() <= run.range.end; ++begin) {
        if (widths[begin + run.period] <= widths[tandem.begin + run.period]) {
            tandem.begin = begin;
        }
    }
    return tandem;
}

}  // namespace

std::vector<Tandem> find_tandems(const Level& level, const std::function<bool(const Tandem&)>& is_wanted) {
    const std::vector<std::uint32_t> widths = cut_widths(level);
    std::map<std::uint32_t, Tandem> by_end;
    for (std::priority_queue<Periodic> runs = periodic_ranges(Sequence(level)); !runs.empty();) {
        const Periodic run = runs.top();
        runs.pop();
        for (const Range piece : free_pieces(by_end, run.range)) {
            if (piece.size() == run.range.size()) {
                if (const Tandem tandem = aligned(run, widths); is_wanted(tandem)) {
                    by_end.emplace(tandem.whole().end, tandem);
                }
            } else if (piece.size() >= 2 * run.period) {
                runs.push({piece, run.period});
            }
        }
    }
    std::vector<Tandem> tandems;
    tandems.reserve(by_end.size());
    for (const auto& [end, tandem] : by_end) {
        tandems.push_back(tandem);
    }
    return tandems;
}

}  // namespace opscope::outline
