#include "analysis/rules/fallback_finding.h"
#include "analysis/targets/ort_placement.h"

namespace opscope {
namespace {

std::vector<Finding> find_predicted_fallbacks(const RuleContext& context) {
    if (context.options.target != "onnxruntime-cuda") {
        return fallback_findings(context.flow, context.options.fallbacks, "would run");
    }
    const onnx::KernelTable table(context.options.kernel_table);
    return fallback_findings(context.flow, onnx::predict_fallbacks(context.model, context.flow, table), "would run");
}

}  // namespace

const Rule kPredictedFallback{
    "predicted-fallback",
    Severity::Warning,
    "The --target has no kernel for a node, so it would run on the host.",
    "The node's inputs are copied to the host and its results back, and the GPU waits meanwhile. No GPU is needed to "
    "predict this. Shape arithmetic that stays on the host on purpose is not a finding.",
    "torch.onnx.export(model, x, \"model.onnx\", opset_version=19)  # Resize has a CUDA kernel only up to opset 18",
    "Follow the finding's hint: export at another opset, change the element type or attribute, or replace the op.",
    find_predicted_fallbacks};

}  // namespace opscope
