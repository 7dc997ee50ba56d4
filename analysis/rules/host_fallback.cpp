#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/host_reasons.h"
#include "analysis/recorded_placement.h"
#include "analysis/rules/fallback_finding.h"
#include "base/text.h"

namespace opscope {
namespace {

std::vector<Finding> find_host_fallbacks(const RuleContext& context) {
    if (context.unplaced != kNone) {
        return {};
    }
    const Flow& flow = context.flow;
    std::vector<Finding> findings;
    for (Flow::SiteId site = 0; site < flow.sites().size(); ++site) {
        const std::vector<Flow::SlotId> copied = inputs_from_device(flow, site);
        if (copied.empty()) {
            continue;
        }
        const Fallback fallback = context.recorded.explain(site);
        Finding& finding = findings.emplace_back(finding_at(flow, site));
        if (const Flow::SiteId copy = users_copy_before(flow, site); copy != kNone) {
            finding.source = finding_at(flow, copy).source;
        }
        const auto size = [&](Flow::SlotId slot) { return describe_size(flow.value(slot)); };
        finding.message = fmt::format(
            "{} runs on the host{}, which takes copying {} from the GPU", describe_node(flow, site),
            fallback.reason.empty() ? "" : " because " + fallback.reason, shorten(join(copied, " and ", size), 120));
        advise(finding, flow, site, fallback);
        finding.subject = flow.node(site).name;
        finding.fingerprint = describe_node(flow, site);
        for (const Flow::SlotId slot : copied) {
            finding.crossing += context.sizes.bytes(slot);
        }
        finding.weight = finding.crossing.bytes;
    }
    return findings;
}

}  // namespace

const Rule kHostFallback{
    "host-fallback",
    Severity::Warning,
    "A node runs on the host and reads a value that the file copies back from the GPU.",
    "The copy makes the host wait for all the work that is queued on the GPU, and often costs more than the node. "
    "The finding gives the reason where the graph shows it. An ONNX node that wants a shape or an index in host "
    "memory is not a fallback.",
    "ranked = T.sort(p, axis=1)  # HostFromGpu, SortOp, GpuFromHost",
    "Use an op that has a GPU form, keep its inputs float32, or move the work out of the function.",
    find_host_fallbacks,
    /*costs_time=*/true};

}  // namespace opscope
