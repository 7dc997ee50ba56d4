#include <algorithm>

#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/recorded_placement.h"
#include "analysis/rules/rule.h"
#include "base/text.h"
#include "dialects/op_names.h"

namespace opscope {
namespace {

/// The ops that one of Theano's two GPU back ends implements.
bool theano_has_gpu_form(std::string_view op) {
    static const std::vector<std::string_view> kOps = split(
        "Elemwise DimShuffle CAReduce Sum Prod Max Min All Any Dot Dot22 Dot22Scalar BatchedDot Gemm Gemv CGemv Ger "
        "CGer Alloc AllocEmpty Eye Tri Reshape Flatten Join Split Subtensor IncSubtensor AdvancedSubtensor "
        "AdvancedSubtensor1 AdvancedIncSubtensor AdvancedIncSubtensor1 ExtractDiag AllocDiag Softmax SoftmaxWithBias "
        "LogSoftmax SoftmaxGrad CrossentropySoftmaxArgmax1HotWithBias CrossentropySoftmax1HotWithBiasDx MaxAndArgmax "
        "Argmax CumOp CumsumOp Pool MaxPoolGrad AveragePoolGrad CorrMM CorrMM_gradWeights CorrMM_gradInputs ConvOp "
        "Cholesky Solve MatrixInverse SVD QRFull Eigh TopKOp Scan IfElse Assert Shape Shape_i Rebroadcast SpecifyShape",
        ' ');
    return std::ranges::count(kOps, op) > 0;
}

struct Reason {
    std::string why;
    std::string hint;
};

Reason reason_for(const Flow& flow, Flow::SiteId site) {
    const Node& node = flow.node(site);
    const Scope& scope = flow.scope(site);
    const std::string op = printable(node.op);
    const auto is_float64 = [&](ValueId id) { return id != kNone && scope.value(id).type.dtype == DType::Float64; };
    const auto is_scalar = [&](ValueId id) { return id == kNone || scope.value(id).type.elements() == 1; };
    const bool onnx = node.opset > 0;
    if (transfer_of(node) == Transfer::ToDevice) {
        return {"it only sends the value back", "remove the pair of transfers"};
    }
    if (!onnx && node.body(BodyKind::Call) != nullptr) {
        return {"it has no GPU form", "build it with inline=True, so that its nodes can move to the GPU"};
    }
    if (!onnx && !theano_has_gpu_form(node.op)) {
        return {"it has no GPU form", node.domain.empty()
                                          ? "express it with ops that have one, or move it out of the function"
                                          : "write it with the framework's own ops, or give it a GPU form"};
    }
    if (std::ranges::all_of(node.inputs, is_scalar)) {
        return {"scalar work is kept there", "this costs one wait for the GPU; it matters only in a tight loop"};
    }
    if (const auto wide = std::ranges::find_if(node.inputs, is_float64); wide != node.inputs.end()) {
        const std::string name = user_name(flow, flow.slot(site, *wide));
        return {fmt::format("its input {} is float64",
                            name.empty() ? std::to_string(wide - node.inputs.begin()) : quoted(name)),
                "make that input float32; see the float64-source findings"};
    }
    if (std::ranges::any_of(node.outputs, is_float64)) {
        return {"its result is float64", "keep it in float32; see the float64-source findings"};
    }
    return {"", onnx ? "run `opscope check --target onnxruntime-cuda` on the original model for the reason"
                     : "the GPU form of " + op + " does not take these types or options, or needs CUDA or cuDNN"};
}

std::vector<Finding> find(const RuleContext& context) {
    const Flow& flow = context.flow;
    std::vector<Finding> findings;
    for (Flow::SiteId site = 0; site < flow.sites().size(); ++site) {
        const std::vector<Flow::SlotId> copied = inputs_from_device(flow, site);
        if (copied.empty()) {
            continue;
        }
        const Reason reason = reason_for(flow, site);
        Finding& finding = findings.emplace_back(finding_at(flow, site));
        const auto size = [&](Flow::SlotId slot) { return describe_size(flow.value(slot)); };
        finding.message =
            fmt::format("{} runs on the host{}, which takes copying {} from the GPU", describe_node(flow, site),
                        reason.why.empty() ? "" : " because " + reason.why, shorten(join(copied, " and ", size), 120));
        finding.hint = reason.hint;
        finding.subject = flow.node(site).name;
        finding.fingerprint = describe_node(flow, site);
        for (const Flow::SlotId slot : copied) {
            finding.weight += estimated_elements(flow.value(slot));
        }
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
    find};

}  // namespace opscope
