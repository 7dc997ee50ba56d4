#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "exec/compare/sketched_run.h"

namespace opscope::exec {

/// A value of the first run, and the one of the second that should hold the same numbers.
struct ValuePair {
    std::array<Flow::SlotId, 2> slots{kNone, kNone};
    double error = 0;
    /// Nothing but the nearness of their numbers says that they belong together.
    bool is_by_numbers = false;
    /// They belong together whatever their numbers are, as two outputs do.
    bool is_certain = false;

    bool exists() const { return slots[0] != kNone; }
};

/// The errors along the first graph. Borrows the runs.
class ValuePairs {
public:
    /// An error is a share of the values of the run `reference`.
    ValuePairs(const SketchedRun& first, const SketchedRun& second, std::size_t reference);

    const SketchedRun& run(std::size_t side) const { return *runs_[side]; }
    const Flow& flow(std::size_t side = 0) const { return runs_[side]->flow(); }
    const Sketch& sketch(const ValuePair& pair, std::size_t side) const { return run(side)[pair.slots[side]]->sketch; }
    /// By the slot of the first run.
    const std::vector<ValuePair>& all() const { return pairs_; }
    const ValuePair& operator[](Flow::SlotId slot) const { return pairs_[slot]; }

    double error_between(const Sketch& first, const Sketch& second) const;
    /// Pairs the two, unless one has no sketch or the first has a nearer partner. It works out the error.
    void offer(ValuePair pair);
    void drop(Flow::SlotId slot) { pairs_[slot] = {}; }

    /// The error that rounding alone gives: a step of the coarser type.
    double rounding(const ValuePair& pair) const;
    /// By slot: the largest error among the nearest paired values that it is computed from.
    std::vector<double> inherited() const;
    /// The same for one slot, given those of the slots before it.
    double inherited_by(Flow::SlotId slot, const std::vector<double>& earlier) const;
    /// By slot: how much of its error stays all the way to one of `outputs`. That is the least error on the way
    /// where this is largest.
    std::vector<double> carried(std::span<const Flow::SlotId> outputs) const;

private:
    std::array<const SketchedRun*, 2> runs_;
    std::size_t reference_;
    std::vector<ValuePair> pairs_;
};

/// Whether an error is more than the ordinary growth of what was there before.
bool is_jump(double error, double before);
/// Whether an error that jumped from `before` does not fall back there.
bool stays_up(double carried, double before);

/// Whether the slot is computed from the elements of its sources, and not only from their shapes.
bool reads_elements(const Flow& flow, Flow::SlotId slot);

}  // namespace opscope::exec
