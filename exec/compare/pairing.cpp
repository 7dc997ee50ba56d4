#include "exec/compare/pairing.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

namespace opscope::exec {
namespace {

/// Two values that are further apart may have nothing to do with each other.
constexpr double kUnrelated = 0.3;
/// Fewer elements are near each other by chance.
constexpr std::int64_t kFewestToTell = 8;
/// Each search is bounded, so that pairing stays linear.
constexpr std::size_t kMostCandidates = 500;

void pair_by_structure(ValuePairs& pairs, const Diff& diff) {
    const Flow& first = pairs.flow(0);
    const Flow& second = pairs.flow(1);
    for (Flow::SiteId site = 0; site < first.sites().size(); ++site) {
        const auto path = counterpart(first.model(), second.model(), diff, first.path(site));
        const Flow::SiteId partner = path ? second.find(*path) : kNone;
        if (partner == kNone) {
            continue;
        }
        const std::vector<Flow::SlotId> results = first.outputs(site);
        const std::vector<Flow::SlotId> others = second.outputs(partner);
        for (std::size_t at = 0; at < std::min(results.size(), others.size()); ++at) {
            pairs.offer({.slots = {results[at], others[at]}});
        }
    }
}

/// kNone for a name that several results have.
std::unordered_map<std::string_view, Flow::SlotId> slots_by_name(const SketchedRun& run) {
    std::unordered_map<std::string_view, Flow::SlotId> slots;
    for (Flow::SlotId slot = 0; slot < run.flow().slots().size(); ++slot) {
        if (const std::string& name = run.flow().value(slot).name; run[slot] != nullptr && !name.empty()) {
            const auto [entry, is_new] = slots.try_emplace(name, slot);
            entry->second = is_new ? slot : kNone;
        }
    }
    return slots;
}

void offer_if_alike(ValuePairs& pairs, Flow::SlotId first, Flow::SlotId second) {
    const ValuePair pair{.slots = {first, second}};
    if (pairs.sketch(pair, 0).range().elements == pairs.sketch(pair, 1).range().elements) {
        pairs.offer(pair);
    }
}

void pair_by_name(ValuePairs& pairs) {
    const auto others = slots_by_name(pairs.run(1));
    for (const auto& [name, slot] : slots_by_name(pairs.run(0))) {
        const auto other = others.find(name);
        if (slot != kNone && other != others.end() && other->second != kNone) {
            offer_if_alike(pairs, slot, other->second);
        }
    }
}

/// The last result of each module.
std::unordered_map<std::string_view, Flow::SlotId> slots_by_scope(const SketchedRun& run) {
    std::unordered_map<std::string_view, Flow::SlotId> slots;
    const Flow& flow = run.flow();
    for (Flow::SlotId slot = 0; slot < flow.slots().size(); ++slot) {
        if (run[slot] != nullptr && flow.is_computed(slot) && flow.body_of(slot) == nullptr &&
            flow.value(slot).output_index == 0) {
            slots[flow.node(flow.slots()[slot].site).scope] = slot;
        }
    }
    slots.erase("");
    return slots;
}

/// Graphs of two families share no ops and no names, but may well come from the same modules.
void pair_by_scope(ValuePairs& pairs) {
    const auto others = slots_by_scope(pairs.run(1));
    for (const auto& [scope, slot] : slots_by_scope(pairs.run(0))) {
        if (const auto other = others.find(scope); other != others.end()) {
            offer_if_alike(pairs, slot, other->second);
        }
    }
}

/// A quantiser names its value after the real one, as in "conv_quantized". That may stand for the activation after it.
void pair_quantised_by_name(ValuePairs& pairs, std::size_t real_side) {
    const SketchedRun& real = pairs.run(real_side);
    const SketchedRun& quantised = pairs.run(1 - real_side);
    const auto real_slots = slots_by_name(real);
    for (const auto& [name, slot] : slots_by_name(quantised)) {
        const auto namesake = real_slots.find(name.substr(0, name.rfind('_')));
        if (slot == kNone || !quantised[slot]->sketch.reading().quantisation || namesake == real_slots.end() ||
            namesake->second == kNone) {
            continue;
        }
        const Sketch& own = quantised[slot]->sketch;
        Flow::SlotId best = namesake->second;
        const auto readers = real.flow().readers(best);
        if (readers.size() == 1 && real[readers[0]] != nullptr &&
            real[readers[0]]->sketch.error_of(own) < real[best]->sketch.error_of(own)) {
            best = readers[0];
        }
        if (real[best]->sketch.range().elements == own.range().elements) {
            pairs.offer({.slots = real_side == 0 ? std::array{best, slot} : std::array{slot, best}});
        }
    }
}

/// The values of one run whose numbers tell them apart, by their number of elements.
class NumberIndex {
public:
    explicit NumberIndex(const SketchedRun& run) : run_(run) {
        for (Flow::SlotId slot = 0; slot < run.flow().slots().size(); ++slot) {
            if (is_telling(slot)) {
                by_elements_[run[slot]->sketch.range().elements].push_back(slot);
            }
        }
    }

    bool is_telling(Flow::SlotId slot) const {
        if (run_[slot] == nullptr || !run_[slot]->sketch.is_real()) {
            return false;
        }
        const ValueRange& range = run_[slot]->sketch.range();
        return range.elements >= kFewestToTell && range.least < range.most;
    }

    /// How far through the graph the slot lies, from 0 to 1.
    double place_of(Flow::SlotId slot) const { return slot / static_cast<double>(run_.flow().slots().size()); }

    /// Among those around that place. kNone if none is related.
    std::pair<Flow::SlotId, double> nearest(const Sketch& sketch, double place) const {
        std::pair best(kNone, kUnrelated);
        const auto found = by_elements_.find(sketch.range().elements);
        if (found == by_elements_.end()) {
            return best;
        }
        const std::span slots(found->second);
        const auto place_of_slot = [&](Flow::SlotId slot) { return place_of(slot); };
        const auto middle = std::ranges::lower_bound(slots, place, {}, place_of_slot) - slots.begin();
        const std::size_t first = std::max<std::size_t>(middle, kMostCandidates / 2) - kMostCandidates / 2;
        for (const Flow::SlotId slot : slots.subspan(first, std::min(kMostCandidates, slots.size() - first))) {
            if (const double error = sketch.error_of(run_[slot]->sketch, best.second); error < best.second) {
                best = {slot, error};
            }
        }
        return best;
    }

private:
    const SketchedRun& run_;
    std::map<std::int64_t, std::vector<Flow::SlotId>> by_elements_;
};

/// Each must be the other's nearest, since a value is often near the one after it, as around a bias.
void pair_by_numbers(ValuePairs& pairs) {
    const NumberIndex first(pairs.run(0));
    const NumberIndex second(pairs.run(1));
    for (Flow::SlotId slot = 0; slot < pairs.all().size(); ++slot) {
        if (pairs[slot].exists() || !first.is_telling(slot)) {
            continue;
        }
        const Sketch& own = pairs.run(0)[slot]->sketch;
        const Flow::SlotId partner = second.nearest(own, first.place_of(slot)).first;
        if (partner == kNone) {
            continue;
        }
        const Sketch& other = pairs.run(1)[partner]->sketch;
        if (other.error_of(own) <= first.nearest(other, first.place_of(slot)).second) {
            pairs.offer({.slots = {slot, partner}, .is_by_numbers = true});
        }
    }
}

/// By slot: the least error among the nearest paired values that are computed from all of its elements.
std::vector<double> cleanest_results(const ValuePairs& pairs) {
    const Flow& flow = pairs.flow();
    std::vector<double> errors(pairs.all().size(), 1);
    for (auto slot = static_cast<Flow::SlotId>(errors.size()); slot-- > 0;) {
        for (const Flow::SlotId reader : flow.readers(slot)) {
            const SketchedValue* own = pairs.run(0)[slot];
            const SketchedValue* result = pairs.run(0)[reader];
            if (own == nullptr || result == nullptr || !result->sketch.is_real() || !flow.is_computed(reader)) {
                continue;
            }
            const OpDefinition& definition = flow.definition(flow.slots()[reader].site);
            const bool may_discard = definition.kind == OpKind::Indexing || definition.has(Trait::Exact) ||
                                     result->sketch.range().elements < own->sketch.range().elements;
            if (!may_discard && reads_elements(flow, reader)) {
                errors[slot] = std::min(errors[slot], pairs[reader].exists() ? pairs[reader].error : errors[reader]);
            }
        }
    }
    return errors;
}

/// Two exporters may give one op another operand, or one name another value. Such a pair shows a jump of the error
/// that the values after it know nothing of.
void drop_false_pairs(ValuePairs& pairs, std::span<const Flow::SlotId> outputs) {
    const std::vector<double> carried = pairs.carried(outputs);
    const std::vector<double> cleanest = cleanest_results(pairs);
    std::vector<double> inherited(pairs.all().size());
    for (Flow::SlotId slot = 0; slot < inherited.size(); ++slot) {
        inherited[slot] = pairs.inherited_by(slot, inherited);
        const ValuePair& pair = pairs[slot];
        if (!pair.exists() || pair.is_certain || (pair.error < kUnrelated && !pair.is_by_numbers)) {
            continue;
        }
        const double before = std::max(inherited[slot], 10 * pairs.rounding(pair));
        const bool is_refuted =
            !stays_up(carried[slot], before) || (std::isfinite(pair.error) && !stays_up(cleanest[slot], before));
        if (is_jump(pair.error, before) && is_refuted) {
            pairs.drop(slot);
        }
    }
}

}  // namespace

void pair_in_place(ValuePairs& pairs) {
    for (Flow::SlotId slot = 0; slot < pairs.all().size(); ++slot) {
        pairs.offer({.slots = {slot, slot}, .is_certain = true});
    }
}

void pair_graphs(ValuePairs& pairs, const Diff* diff, std::span<const Flow::SlotId> outputs) {
    if (diff != nullptr) {
        pair_by_structure(pairs, *diff);
    }
    pair_by_name(pairs);
    if (pairs.flow(0).model().family != pairs.flow(1).model().family) {
        pair_by_scope(pairs);
    }
    pair_quantised_by_name(pairs, 0);
    pair_quantised_by_name(pairs, 1);
    drop_false_pairs(pairs, outputs);
    pair_by_numbers(pairs);
    drop_false_pairs(pairs, outputs);
}

}  // namespace opscope::exec
