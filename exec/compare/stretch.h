#pragma once

#include <array>
#include <map>
#include <vector>

#include "analysis/diff.h"
#include "exec/compare/pairs.h"

namespace opscope::exec {

/// One value of one side.
struct SideSlot {
    std::size_t side = 0;
    Flow::SlotId slot = kNone;
};

/// What both graphs do between a pair and the pairs before it.
struct Stretch {
    ValuePair pair;
    /// The first side's and then the second's, each in the order of computing. It holds the pair and the weights too.
    std::vector<SideSlot> places;
    /// What the diff says of their nodes, without the changes that only follow from others.
    std::vector<const NodeChange*> changes;
};

/// Borrows the pairs and the diff.
class Stretches {
public:
    /// `diff` is null unless two graphs of one family are compared.
    Stretches(const ValuePairs& pairs, const Diff* diff);

    const ValuePairs& pairs() const { return pairs_; }
    Stretch up_to(const ValuePair& pair) const;
    /// Whether both sides surely do the same there, in the same types.
    bool is_same_on_both_sides(const Stretch& stretch) const;

    /// These are null where the run has no such value.
    const Sketch* sketch(SideSlot place) const;
    const Sketch* partner_sketch(SideSlot place) const;

private:
    std::vector<Flow::SlotId> slots_up_to(SideSlot last) const;

    const ValuePairs& pairs_;
    const Diff* diff_;
    std::array<std::vector<Flow::SlotId>, 2> partners_;  ///< by slot; kNone for a value with none
    std::array<std::map<NodePath, const NodeChange*>, 2> changes_;
};

}  // namespace opscope::exec
