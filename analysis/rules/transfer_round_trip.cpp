#include <algorithm>

#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/host_reasons.h"
#include "analysis/recorded_placement.h"
#include "analysis/rules/rule.h"
#include "base/text.h"

namespace opscope {
namespace {

using SlotId = Flow::SlotId;

bool is_made_by(const Flow& flow, SlotId slot, Trait trait) {
    return flow.is_computed(slot) && flow.definition(flow.slots()[slot].site).has(trait);
}

/// The source through which data from the device reaches this host value, or kNone.
SlotId step_back(const Flow& flow, SlotId slot, const std::vector<SlotId>& came_from) {
    const auto on_trip = [&](SlotId source) { return source != kNone && came_from[source] != kNone; };
    if (!flow.is_computed(slot)) {
        const auto found = std::ranges::find_if(flow.sources(slot), on_trip);
        return found == flow.sources(slot).end() ? kNone : *found;
    }
    const Flow::SiteId site = flow.slots()[slot].site;
    const Node& node = flow.node(site);
    for (std::size_t position = 0; position < node.inputs.size() && !is_made_by(flow, slot, Trait::GivesShape);
         ++position) {
        if (const SlotId source = flow.slot(site, node.inputs[position]);
            on_trip(source) && !is_host_pinned(flow, site, position)) {
            return source;
        }
    }
    return kNone;
}

Finding round_trip(const RuleContext& context, SlotId last, SlotId upload, const std::vector<SlotId>& came_from,
                   const std::vector<SlotId>& start) {
    const Flow& flow = context.flow;
    // Many trips may share one long path, so only its end is listed.
    constexpr std::size_t kMostListed = 64;
    std::vector<Flow::SiteId> between;
    for (SlotId at = last; at != start[last] && between.size() < kMostListed; at = came_from[at]) {
        if (flow.slots()[at].site != kNone && !is_made_by(flow, at, Trait::Bookkeeping)) {
            between.push_back(flow.sites()[flow.slots()[at].site].shown);
        }
    }
    std::ranges::sort(between);
    between.erase(std::unique(between.begin(), between.end()), between.end());
    const Flow::SiteId down = flow.slots()[start[last]].site;
    const Flow::SiteId up = flow.slots()[upload].site;

    Finding finding = finding_at(flow, between.empty() ? up : between[0]);
    if (dialect_of(context.model).user_writes_copies) {
        finding.source = finding_at(flow, down).source;
    }
    finding.affected = {flow.path(down), flow.path(up)};
    for (const Flow::SiteId site : between) {
        finding.affected.push_back(flow.path(site));
    }
    std::ranges::sort(finding.affected);
    std::string through = between.empty() ? "nothing" : describe_node(flow, between[0]);
    finding.fingerprint = through;
    through += between.size() > 1 ? " and " + plural(std::ssize(between) - 1, "more node") : "";
    finding.message = fmt::format("{} leaves the GPU, passes through {} on the host, and {} goes back",
                                  describe_size(flow.value(start[last])), through, describe_size(flow.value(upload)));
    finding.hint = "with that work on the GPU, both copies and the wait between them go away";
    finding.crossing = context.sizes.bytes(start[last]);
    finding.crossing += context.sizes.bytes(upload);
    finding.weight = finding.crossing.bytes / 2;  // as one copy, so that it does not outrank its cause
    // With no node between the copies, the data only passes into a body whose node is on the host.
    const Flow::SiteId first = between.empty() ? flow.sites()[up].parent : between[0];
    const bool starts_at_fallback = first != kNone && !inputs_from_device(flow, first).empty();
    finding.cause = starts_at_fallback ? context.recorded.explain(first).cause : context.recorded.cause_of_copy(down);
    finding.effect = "the result then goes back to the GPU";
    return finding;
}

std::vector<Finding> find_round_trips(const RuleContext& context) {
    if (context.unplaced != kNone) {
        return {};
    }
    const Flow& flow = context.flow;
    std::vector<Finding> findings;
    std::vector<SlotId> came_from(flow.slots().size(), kNone);
    std::vector<SlotId> start = came_from;
    for (SlotId slot = 0; slot < flow.slots().size(); ++slot) {
        if (is_made_by(flow, slot, Trait::CopiesToHost)) {
            came_from[slot] = slot;
            start[slot] = slot;
        } else if (const SlotId before = step_back(flow, slot, came_from); before != kNone) {
            if (is_made_by(flow, slot, Trait::CopiesToDevice)) {
                findings.push_back(round_trip(context, before, slot, came_from, start));
            } else if (!flow.value(slot).type.on_gpu) {
                came_from[slot] = before;
                start[slot] = start[before];
            }
        }
    }
    return findings;
}

}  // namespace

const Rule kTransferRoundTrip{
    "transfer-round-trip",
    Severity::Warning,
    "Data goes from the GPU to the host and back.",
    "The GPU stands idle from the first copy to the second. A fallback at the end of a graph costs one copy that the "
    "output needs anyway; one in the middle costs two and a stall.",
    "out = T.dot(T.sort(T.dot(x, W)), V)  # GPU, host, GPU",
    "Remove the fallback between the copies, which a host-fallback finding explains.",
    find_round_trips,
    /*costs_time=*/true};

}  // namespace opscope
