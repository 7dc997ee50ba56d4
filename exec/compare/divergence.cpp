#include "exec/compare/divergence.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "exec/compare/reasons.h"

namespace opscope::exec {
namespace {

/// A jump matters if it carries at least this share of what the largest one does.
constexpr double kShareThatMatters = 0.1;
/// An edit that only reorders a sum gives no more than this many steps of rounding.
constexpr double kStepsOfReordering = 100;

/// A place where the error rises.
struct Rise {
    Flow::SlotId slot = kNone;
    std::int64_t time = 0;
    double error = 0;
    double before = 0;
    std::optional<std::int64_t> step;
    double carried = 0;
};

PartnerError partner_error(const ValuePairs& pairs, const Rise& rise) {
    const auto path = [&](std::size_t side) {
        const Flow& flow = pairs.flow(side);
        return flow.path(flow.slots()[pairs[rise.slot].slots[side]].site);
    };
    return {path(0), path(1), rise.error, rise.before};
}

/// One for each pair, in the order of computing.
std::vector<Rise> rises_of(const ValuePairs& pairs, const std::vector<double>& inherited) {
    std::vector<Rise> rises;
    for (const ValuePair& pair : pairs.all()) {
        if (const Flow::SlotId slot = pair.slots[0]; pair.exists()) {
            rises.push_back({slot, pairs.run(0)[slot]->time, pair.error, inherited[slot]});
        }
    }
    std::ranges::sort(rises, {}, &Rise::time);
    return rises;
}

/// By slot: the largest error among the nearest paired values that are computed from it; infinite if there is none.
std::vector<double> following_errors(const ValuePairs& pairs) {
    std::vector<double> errors(pairs.all().size());
    for (auto slot = static_cast<Flow::SlotId>(errors.size()); slot-- > 0;) {
        const auto readers = pairs.flow().readers(slot);
        errors[slot] = readers.empty() ? std::numeric_limits<double>::infinity() : 0;
        for (const Flow::SlotId reader : readers) {
            errors[slot] = std::max(errors[slot], pairs[reader].exists() ? pairs[reader].error : errors[reader]);
        }
    }
    return errors;
}

/// The outermost loop around the slot's node, or kNone.
Flow::SiteId loop_around(const Flow& flow, Flow::SlotId slot) {
    Flow::SiteId site = flow.slots()[slot].site;
    if (!flow.scope(site).in_loop()) {
        return kNone;
    }
    while (flow.scope(site).in_loop()) {
        site = flow.sites()[site].parent;
    }
    return site;
}

bool is_fault(DivergenceCause cause) {
    return cause != DivergenceCause::Rounding && cause != DivergenceCause::Amplified &&
           cause != DivergenceCause::Unknown;
}

class DivergenceSearch {
public:
    DivergenceSearch(const Stretches& stretches, std::span<const Flow::SlotId> outputs)
        : stretches_(stretches),
          pairs_(stretches.pairs()),
          inherited_(pairs_.inherited()),
          carried_(pairs_.carried(outputs)) {}

    std::optional<Divergence> find(double tolerance) const {
        std::vector<Rise> rises = rises_of(pairs_, inherited_);
        for (Rise& rise : rises) {
            rise.carried = carried_[rise.slot];
        }
        if (const std::vector<Rise> jumps = jumps_among(rises); !jumps.empty()) {
            const std::vector<Rise> sources = sources_among(jumps);
            return divergence_at(first_that_matters(sources.empty() ? jumps : sources, tolerance), true);
        }
        const auto gain = [](const Rise& rise) { return std::min(rise.error - rise.before, rise.carried); };
        std::erase_if(rises, [&](const Rise& rise) { return !(gain(rise) > 0); });
        return rises.empty() ? std::nullopt : std::optional(divergence_at(std::ranges::max(rises, {}, gain), false));
    }

private:
    bool is_lasting_jump(const Rise& rise) const {
        const double before = std::max(rise.before, pairs_.rounding(pairs_[rise.slot]));
        return is_jump(rise.error, before) && stays_up(rise.carried, before);
    }

    std::vector<Rise> jumps_among(const std::vector<Rise>& rises) const {
        std::map<Flow::SiteId, std::vector<Rise>> by_loop;
        for (const Rise& rise : rises) {
            by_loop[loop_around(pairs_.flow(), rise.slot)].push_back(rise);
        }
        const auto is_no_jump = [&](const Rise& rise) { return !is_lasting_jump(rise); };
        std::vector<Rise> jumps;
        for (const auto& [loop, members] : by_loop) {
            std::vector<Rise> found = loop != kNone ? steps_of(loop, members) : std::vector<Rise>();
            std::erase_if(found, is_no_jump);
            if (found.empty()) {
                std::ranges::remove_copy_if(members, std::back_inserter(found), is_no_jump);
            }
            jumps.insert(jumps.end(), found.begin(), found.end());
        }
        std::ranges::sort(jumps, {}, &Rise::time);
        return jumps;
    }

    /// A loop hands an error back to the start of its body, so only the order in time tells where in it that began.
    std::vector<Rise> steps_of(Flow::SiteId loop, const std::vector<Rise>& body) const {
        double leaving = 0;
        for (const Flow::SlotId result : pairs_.flow().outputs(loop)) {
            leaving = std::max(leaving, carried_[result]);
        }
        std::vector<Rise> steps;
        for (const Rise& rise : body) {
            const std::vector<StepSketch>& first = pairs_.run(0)[rise.slot]->steps;
            const std::vector<StepSketch>& second = pairs_.run(1)[pairs_[rise.slot].slots[1]]->steps;
            for (std::size_t step = 0; step < std::min(first.size(), second.size()); ++step) {
                steps.push_back({.slot = rise.slot,
                                 .time = first[step].time,
                                 .error = pairs_.error_between(first[step].sketch, second[step].sketch),
                                 .step = static_cast<std::int64_t>(step),
                                 .carried = std::min(rise.error, leaving)});
            }
        }
        std::ranges::sort(steps, {}, &Rise::time);
        double before = 0;
        for (const Flow::SlotId operand : pairs_.flow().inputs(loop)) {
            before = std::max(before, pairs_[operand].exists() ? pairs_[operand].error : inherited_[operand]);
        }
        for (Rise& step : steps) {
            step.before = before;
            before = std::max(before, step.error);
        }
        return steps;
    }

    /// A node that is the same on both sides only magnifies an error. Where an edit made that, the edit is the answer.
    std::vector<Rise> sources_among(std::vector<Rise> jumps) const {
        std::erase_if(jumps, [&](const Rise& jump) {
            const ValuePair& pair = pairs_[jump.slot];
            const double noise = kStepsOfReordering * pairs_.rounding(pair);
            const bool magnifies = jump.before > noise && stretches_.is_same_on_both_sides(stretches_.up_to(pair));
            return jump.carried < noise || magnifies;
        });
        return jumps;
    }

    /// Rounding is everywhere in a narrow graph, so it matters only if nothing far larger follows.
    Rise first_that_matters(const std::vector<Rise>& jumps, double tolerance) const {
        const double enough = kShareThatMatters * std::ranges::max(jumps, {}, &Rise::carried).carried;
        return *std::ranges::find_if(jumps, [&](const Rise& jump) {
            return jump.carried >= enough || (jump.carried > tolerance && is_fault(divergence_at(jump, true).cause));
        });
    }

    Divergence divergence_at(const Rise& rise, bool is_sudden) const {
        const Stretch stretch = stretches_.up_to(pairs_[rise.slot]);
        Divergence divergence = explain(stretches_, stretch);
        const auto is_result = [&](SideSlot place) { return place.side == 0 && stretches_.sketch(place) != nullptr; };
        divergence.unpaired = std::ranges::count_if(stretch.places, is_result) - 1;
        divergence.is_sudden = is_sudden;
        divergence.seen_at = partner_error(pairs_, rise);
        divergence.step = rise.step;
        return divergence;
    }

    const Stretches& stretches_;
    const ValuePairs& pairs_;
    std::vector<double> inherited_;
    std::vector<double> carried_;
};

}  // namespace

std::vector<PartnerError> partner_errors(const Stretches& stretches) {
    const ValuePairs& pairs = stretches.pairs();
    const std::vector<double> following = following_errors(pairs);
    std::vector<PartnerError> errors;
    for (const Rise& rise : rises_of(pairs, pairs.inherited())) {
        if (!pairs.sketch(pairs[rise.slot], 0).is_real() && rise.error == 0) {
            continue;
        }
        PartnerError& value = errors.emplace_back(partner_error(pairs, rise));
        if (const double lasting = std::min(rise.error, following[rise.slot]); lasting > rise.before) {
            value.added = std::sqrt(lasting * lasting - rise.before * rise.before);
            value.is_edited = !stretches.up_to(pairs[rise.slot]).changes.empty();
        }
    }
    return errors;
}

std::optional<Divergence> first_divergence(const Stretches& stretches, std::span<const Flow::SlotId> outputs,
                                           double tolerance) {
    return DivergenceSearch(stretches, outputs).find(tolerance);
}

}  // namespace opscope::exec
