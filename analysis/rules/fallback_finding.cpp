#include "analysis/rules/fallback_finding.h"

#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/recorded_placement.h"
#include "base/text.h"

namespace opscope {
namespace {

std::vector<Side> sides_without_a_runtime(const Flow& flow, const std::vector<bool>& falls_back) {
    std::vector<Side> sides(falls_back.size());
    for (Flow::SiteId site = 0; site < sides.size(); ++site) {
        if (flow.definition(site).has(Trait::HoldsConstant)) {
            sides[site] = Side::Folded;
        } else if (falls_back[site]) {
            sides[site] = Side::Host;
        }
    }
    return sides;
}

/// By site. A value is copied once however many read it, so it counts for the first of them.
/// The graph's inputs start on the host, and constants are stored where they are read.
std::vector<Traffic> crossings(const RuleContext& context, const std::vector<Side>& sides,
                               const std::vector<bool>& falls_back) {
    const Flow& flow = context.flow;
    const std::vector<Flow::SlotId> holders = holders_of(flow, sides);
    std::vector<Traffic> traffic(sides.size());
    std::vector<bool> is_copied(holders.size());
    for (Flow::SiteId site = 0; site < sides.size(); ++site) {
        const Node& node = flow.node(site);
        for (std::size_t position = 0; position < node.inputs.size(); ++position) {
            const Flow::SlotId slot =
                node.inputs[position] == kNone ? kNone : holders[flow.slot(site, node.inputs[position])];
            const Flow::SiteId maker = slot == kNone ? kNone : flow.slots()[slot].site;
            if (maker == kNone || is_copied[slot]) {
                continue;
            }
            const bool comes_down =
                falls_back[site] && sides[maker] == Side::Device && !flow.definition(maker).has(Trait::GivesShape);
            const bool goes_up =
                falls_back[maker] && sides[site] == Side::Device && !is_host_pinned(flow, site, position);
            if (comes_down || goes_up) {
                is_copied[slot] = true;
                traffic[comes_down ? site : maker] += context.sizes.bytes(slot);
            }
        }
    }
    return traffic;
}

}  // namespace

void advise(Finding& finding, const Flow& flow, Flow::SiteId site, const Fallback& fallback) {
    finding.hint = fallback.hint;
    finding.cause = fallback.cause;
    finding.summary = fallback.follows ? "" : fallback.summary;
    finding.effect = fallback.follows ? "the nodes after it stay on the host too" : "";
    const auto library = fallback.edits_source ? library_code_at(flow, site) : std::nullopt;
    if (library) {
        finding.message += "; " + in_library(*library, finding);
        finding.details.push_back("it comes from " + library->place);
        finding.hint =
            fmt::format("the op is in the code of {}, so call something else there, or do that step outside the graph",
                        library->package);
    }
}

std::vector<Finding> fallback_findings(const RuleContext& context, const std::vector<Fallback>& fallbacks,
                                       std::string_view verb, std::vector<Side> sides) {
    if (fallbacks.empty()) {
        return {};
    }
    const Flow& flow = context.flow;
    std::vector<const Fallback*> at_site(flow.sites().size());
    std::vector<bool> falls_back(at_site.size());
    for (const Fallback& fallback : fallbacks) {
        if (const Flow::SiteId site = flow.find(fallback.node); site != kNone) {
            at_site[site] = &fallback;
            falls_back[site] = true;
        }
    }
    if (sides.empty()) {
        sides = sides_without_a_runtime(flow, falls_back);
    }
    const std::vector<Traffic> traffic = crossings(context, sides, falls_back);

    std::vector<Finding> findings;
    for (Flow::SiteId site = 0; site < at_site.size(); ++site) {
        if (!falls_back[site]) {
            continue;
        }
        const Node& node = flow.node(site);
        Finding& finding = findings.emplace_back(finding_at(flow, site));
        finding.node = flow.path(site);
        finding.affected[0] = finding.node;
        finding.message = fmt::format("{} {} on the host: {}", describe_node(flow, site), verb, at_site[site]->reason);
        finding.crossing = traffic[site];
        finding.weight = finding.crossing.bytes * (flow.scope(site).in_loop() ? kLikelySteps : 1);
        if (finding.crossing.bytes > 0) {
            finding.message += fmt::format("; {} cross between host and device{}", to_string(finding.crossing),
                                           flow.scope(site).in_loop() ? " at every step" : "");
        }
        advise(finding, flow, site, *at_site[site]);
        if (finding.cause.empty()) {
            finding.cause = "host-" + printable(node.op);
            finding.summary = fmt::format("{{ops}} {} on the host, since {}", verb, at_site[site]->reason);
        }
        finding.subject = node.name;
        finding.fingerprint = node.op;
    }
    return findings;
}

}  // namespace opscope
