#include "analysis/repairs/cast_around.h"
#include "analysis/repairs/parts.h"
#include "analysis/rules/fallback_finding.h"
#include "analysis/targets/prediction.h"

namespace opscope {
namespace {

std::vector<Finding> find_predicted_fallbacks(const RuleContext& context) {
    if (context.prediction == nullptr) {
        return fallback_findings(context, context.options.fallbacks, "would run");
    }
    std::vector<Finding> findings =
        fallback_findings(context, context.prediction->fallbacks(), "would run", context.prediction->sides());
    // Findings of one op are numbered in order, and stored baselines did not count these.
    for (Finding& finding : findings) {
        finding.fingerprint += finding.effect.empty() ? "" : " follows";
        finding.repair = finding.effect.empty() ? cast_around(context, context.flow.find(finding.node))
                                                : no_repair("it is on the host only because an earlier node is");
    }
    return findings;
}

}  // namespace

const Rule kPredictedFallback{
    "predicted-fallback",
    Severity::Warning,
    "The --target has no kernel for a node, so it would run on the host.",
    "The node's inputs are copied to the host and its results back, and the GPU waits meanwhile. No GPU is needed to "
    "predict this. Small shape arithmetic, which stays on the host on purpose, is not a finding.",
    "quantize_dynamic(\"model.onnx\", \"int8.onnx\")  # DynamicQuantizeLinear has no CUDA kernel",
    "Follow the finding's hint: export at another opset, change the element type or attribute, or replace the op.",
    find_predicted_fallbacks,
    /*costs_time=*/true};

}  // namespace opscope
