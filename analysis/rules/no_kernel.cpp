#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/repairs/cast_around.h"
#include "analysis/rules/fallback_finding.h"
#include "analysis/targets/prediction.h"

namespace opscope {
namespace {

std::vector<Finding> find_missing_kernels(const RuleContext& context) {
    if (context.prediction == nullptr) {
        return {};
    }
    const Flow& flow = context.flow;
    std::vector<Finding> findings;
    for (const Fallback& stop : context.prediction->stops()) {
        const Flow::SiteId site = flow.find(stop.node);
        Finding& finding = findings.emplace_back(finding_at(flow, site));
        finding.severity = Severity::Error;
        finding.message = fmt::format("{} keeps the session from starting: {}", describe_node(flow, site), stop.reason);
        advise(finding, flow, site, stop);
        finding.summary = "the session does not start, since " + stop.summary;
        finding.subject = flow.node(site).name;
        finding.fingerprint = flow.node(site).op;
        finding.repair = cast_around(context, site);
    }
    return findings;
}

}  // namespace

const Rule kNoKernel{
    "no-kernel",
    Severity::Error,
    "No provider of the --target can run a node, so the session does not start.",
    "ONNX Runtime falls back to the CPU, but the CPU has no kernel for many element types that the standard allows. "
    "A valid model is then refused as a whole. Ops from a library of custom ops are found too, since opscope cannot "
    "know that you register it.",
    "angle = torch.atan(x.double())  # Atan has no float64 kernel",
    "Follow the finding's hint: change the element type, export at another opset, or use a newer release.",
    find_missing_kernels};

}  // namespace opscope
