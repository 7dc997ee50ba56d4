#include "exec/compare/stretch.h"

#include <algorithm>
#include <set>

namespace opscope::exec {
namespace {

/// Each look back is bounded, so that a comparison stays linear.
constexpr std::size_t kLongestStretch = 2000;

}  // namespace

Stretches::Stretches(const ValuePairs& pairs, const Diff* diff) : pairs_(pairs), diff_(diff) {
    for (const std::size_t side : {0U, 1U}) {
        partners_[side].assign(pairs.flow(side).slots().size(), kNone);
        for (const ValuePair& pair : pairs.all()) {
            if (pair.exists()) {
                partners_[side][pair.slots[side]] = pair.slots[1 - side];
            }
        }
    }
    for (const NodeChange& change : diff != nullptr ? std::span(diff->changes) : std::span<const NodeChange>()) {
        if (change.kind != ChangeKind::Followed) {
            changes_[0][change.old_node] = &change;
            changes_[1][change.new_node] = &change;
        }
    }
}

std::vector<Flow::SlotId> Stretches::slots_up_to(SideSlot last) const {
    const Flow& flow = pairs_.flow(last.side);
    std::set<Flow::SlotId> found{last.slot};
    for (std::vector waiting{last.slot}; !waiting.empty() && found.size() < kLongestStretch;) {
        const Flow::SlotId slot = waiting.back();
        waiting.pop_back();
        for (const Flow::SlotId source : flow.sources(slot)) {
            const bool is_open = partners_[last.side][source] == kNone && reads_elements(flow, slot);
            if (is_open && found.insert(source).second) {
                waiting.push_back(source);
            }
        }
    }
    return {found.begin(), found.end()};
}

Stretch Stretches::up_to(const ValuePair& pair) const {
    Stretch stretch{pair};
    for (const std::size_t side : {0U, 1U}) {
        const Flow& flow = pairs_.flow(side);
        for (const Flow::SlotId slot : slots_up_to({side, pair.slots[side]})) {
            stretch.places.push_back({side, slot});
            const Flow::SiteId site = flow.slots()[slot].site;
            const auto change = site != kNone ? changes_[side].find(flow.path(site)) : changes_[side].end();
            if (change != changes_[side].end() && std::ranges::count(stretch.changes, change->second) == 0) {
                stretch.changes.push_back(change->second);
            }
        }
    }
    return stretch;
}

bool Stretches::is_same_on_both_sides(const Stretch& stretch) const {
    const auto dtype = [&](std::size_t side) { return pairs_.sketch(stretch.pair, side).range().dtype; };
    return diff_ != nullptr && stretch.changes.empty() && dtype(0) == dtype(1);
}

const Sketch* Stretches::sketch(SideSlot place) const {
    const SketchedValue* value = place.slot != kNone ? pairs_.run(place.side)[place.slot] : nullptr;
    return value != nullptr ? &value->sketch : nullptr;
}

const Sketch* Stretches::partner_sketch(SideSlot place) const {
    return sketch({1 - place.side, partners_[place.side][place.slot]});
}

}  // namespace opscope::exec
