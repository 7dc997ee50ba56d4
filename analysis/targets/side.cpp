#include "analysis/targets/side.h"

#include <algorithm>

namespace opscope {
namespace {

bool is_capture(const Flow& flow, Flow::SlotId slot) {
    const std::vector<ValueId>& inputs = flow.graph_of(slot).inputs;
    const std::size_t captures = std::min<std::size_t>(flow.body_of(slot)->captures, inputs.size());
    // Captures are added to a graph as they are met, so their ids rise.
    return captures > 0 && flow.slots()[slot].value >= inputs[inputs.size() - captures];
}

}  // namespace

Flow::SlotId handed_on(const Flow& flow, const std::vector<Side>& sides, Flow::SlotId slot) {
    const auto sources = flow.sources(slot);
    const Flow::SiteId site = flow.slots()[slot].site;
    if (sources.empty()) {
        return kNone;
    }
    if (site == kNone) {
        return flow.body_of(slot)->kind != BodyKind::Loop || is_capture(flow, slot) ? sources[0] : kNone;
    }
    if (flow.definition(site).has(Trait::Call)) {
        return sources[0];
    }
    if (sides[site] != Side::Removed) {
        return kNone;
    }
    // Of a removed branch, the results come from the body that is left.
    const auto is_left = [&](Flow::SlotId source) {
        const Flow::SiteId maker = flow.slots()[source].site;
        return maker != kNone && sides[maker] != Side::Folded;
    };
    const auto left = flow.slots()[slot].relays ? std::ranges::find_if(sources, is_left) : sources.end();
    return left != sources.end() ? *left : sources[0];
}

std::vector<Flow::SlotId> holders_of(const Flow& flow, const std::vector<Side>& sides) {
    std::vector<Flow::SlotId> holders(flow.slots().size());
    for (Flow::SlotId slot = 0; slot < holders.size(); ++slot) {
        const Flow::SlotId source = handed_on(flow, sides, slot);
        holders[slot] = source == kNone ? slot : holders[source];
    }
    return holders;
}

}  // namespace opscope
