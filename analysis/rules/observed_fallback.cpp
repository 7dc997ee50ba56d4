#include "analysis/rules/fallback_finding.h"
#include "base/text.h"

namespace opscope {
namespace {

std::vector<Finding> find_observed_fallbacks(const RuleContext& context) {
    if (context.options.profile == nullptr) {
        return {};
    }
    const bool by_runtime = context.options.profile->origin == ProfileOrigin::OnnxRuntime;
    std::vector<Fallback> fallbacks;
    for (const NodeProfile& node : context.options.profile->nodes) {
        if (node.fallback && node.calls > 0) {
            fallbacks.push_back({node.node, printable(node.fallback_reason),
                                 by_runtime ? "`opscope check --target onnxruntime-cuda` gives the likely reason"
                                            : "replace it with ops that have a device kernel"});
        }
    }
    return fallback_findings(context.flow, fallbacks, "ran");
}

}  // namespace

const Rule kObservedFallback{
    "observed-fallback",
    Severity::Warning,
    "The --profile shows that a node ran on the host while the graph ran on a device.",
    "This is what happened in a real run, by ONNX Runtime's profile or by opscope's own. Shape arithmetic that stays "
    "on the host on purpose is not a finding.",
    "opscope check model.onnx --profile onnxruntime_profile.json",
    "Find the reason with --target, then change the opset, the element type or the op.",
    find_observed_fallbacks};

}  // namespace opscope
