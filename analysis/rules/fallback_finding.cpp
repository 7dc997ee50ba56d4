#include "analysis/rules/fallback_finding.h"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "analysis/describe.h"
#include "base/text.h"

namespace opscope {
namespace {

/// Of the values that are computed in this graph; constants are stored where they are read.
struct Traffic {
    double bytes = 0;
    double elements = 0;
    bool known = true;

    void add(const Value& value) {
        bytes += static_cast<double>(value.type.bytes().value_or(0));
        elements += estimated_elements(value);
        known = known && value.type.bytes().has_value();
    }
};

}  // namespace

std::vector<Finding> fallback_findings(const Flow& flow, const std::vector<Fallback>& fallbacks,
                                       std::string_view verb) {
    std::unordered_map<NodePath, const Fallback*, NodePathHash> by_path;
    for (const Fallback& fallback : fallbacks) {
        by_path.emplace(fallback.node, &fallback);
    }
    std::vector<const Fallback*> at_site(flow.sites().size());
    for (Flow::SiteId site = 0; !by_path.empty() && site < at_site.size(); ++site) {
        const auto found = by_path.find(flow.path(site));
        at_site[site] = found == by_path.end() ? nullptr : found->second;
    }
    const auto made_on_device = [&](Flow::SlotId slot) {
        const Flow::SiteId site = flow.slots()[slot].site;
        return site != kNone && at_site[site] == nullptr && !flow.definition(site).has(Trait::HoldsConstant);
    };

    std::vector<Finding> findings;
    for (Flow::SiteId site = 0; site < at_site.size(); ++site) {
        if (at_site[site] == nullptr) {
            continue;
        }
        const Node& node = flow.node(site);
        Traffic traffic;
        for (const ValueId input : node.inputs) {
            if (input != kNone && made_on_device(flow.slot(site, input))) {
                traffic.add(flow.scope(site).value(input));
            }
        }
        for (const ValueId output : node.outputs) {
            if (output != kNone && std::ranges::any_of(flow.readers(flow.slot(site, output)), made_on_device)) {
                traffic.add(flow.scope(site).value(output));
            }
        }
        Finding& finding = findings.emplace_back(finding_at(flow, site));
        finding.node = flow.path(site);
        finding.affected[0] = finding.node;
        finding.message = fmt::format("{} {} on the host: {}", describe_node(flow, site), verb, at_site[site]->reason);
        if (traffic.known && traffic.bytes > 0) {
            finding.message += fmt::format("; {} cross between host and device{}",
                                           format_bytes(static_cast<std::int64_t>(std::min(traffic.bytes, 1e18))),
                                           flow.scope(site).in_loop() ? " at every step" : "");
        }
        finding.hint = at_site[site]->hint;
        finding.subject = node.name;
        finding.weight = traffic.elements;
        finding.fingerprint = node.op;
    }
    return findings;
}

}  // namespace opscope
