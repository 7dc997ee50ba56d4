// What keeps a node off the GPU in Theano's two back ends.
#include <algorithm>

#include <fmt/core.h>

#include "base/word_list.h"
#include "dialects/theano/ops.h"

namespace opscope::dialects::theano {
namespace {

/// The type of the array that a copy to the host reads tells the back end.
bool reads_from_old_cuda(const Graph& graph, const Node& node) {
    return std::ranges::any_of(node.inputs, [&](ValueId input) {
        const Node* copy = graph.producer(input);
        return copy != nullptr && !copy->inputs.empty() && copy->inputs[0] != kNone &&
               graph.values[copy->inputs[0]].type.name == kOldCudaArray;
    });
}

/// Unknown if there is none. Float64 has advice of its own.
DType first_integer_type(const Graph& graph, const std::vector<ValueId>& values) {
    for (const ValueId value : values) {
        const DType dtype = value != kNone ? graph.values[value].type.dtype : DType::Unknown;
        if ((is_integer(dtype) || dtype == DType::Bool) && graph.values[value].kind != ValueKind::Constant) {
            return dtype;
        }
    }
    return DType::Unknown;
}

std::optional<HostReason> lacks_old_cuda_form(const OpDefinition& definition, const Graph& graph, const Node& node) {
    if (among(definition.op, "MaxAndArgmax Argmax")) {
        return HostReason{"Theano's old CUDA back end has no " + definition.op,
                          "use max alone where the index is not needed, or the gpuarray back end (device=cuda)"};
    }
    if (among(definition.op, "Cholesky MatrixInverse SVD QRFull Eigh")) {
        return HostReason{"Theano's old CUDA back end has no " + definition.op,
                          "use the gpuarray back end (device=cuda)"};
    }
    HostReason reason{.cause = "old-cuda-integers",
                      .summary = "Theano's old CUDA back end holds only float32, and {ops} has integers here"};
    constexpr std::string_view kLimit = "and Theano's old CUDA back end holds only float32";
    if (const DType result = first_integer_type(graph, node.outputs); result != DType::Unknown) {
        reason.why = fmt::format("its result is {}, {}", dtype_name(result), kLimit);
        reason.hint =
            "cast the result to float32 at once, as in T.cast(x > 0, 'float32'), or use the gpuarray back end "
            "(device=cuda)";
        return reason;
    }
    // The integers that other ops read are sizes and indices, which stay on the host anyway.
    const DType operand =
        definition.kind == OpKind::Elementwise ? first_integer_type(graph, node.inputs) : DType::Unknown;
    if (operand != DType::Unknown) {
        reason.why = fmt::format("an operand is {}, {}", dtype_name(operand), kLimit);
        reason.hint = "cast that operand to float32 first, or use the gpuarray back end (device=cuda)";
        return reason;
    }
    return HostReason{
        "", fmt::format("the old CUDA form of {} does not take these options; try the gpuarray back end (device=cuda)",
                        definition.op)};
}

}  // namespace

std::optional<HostReason> lacks_gpu_form(const OpDefinition& definition, const Graph& graph, const Node& node) {
    if (definition.has(Trait::HasGpuForm)) {
        return reads_from_old_cuda(graph, node) ? lacks_old_cuda_form(definition, graph, node) : std::nullopt;
    }
    HostReason reason{"it has no GPU form", "express it with ops that have one, or move it out of the function"};
    reason.edits_source = true;
    if (definition.has(Trait::Call)) {
        reason.hint = "build it with inline=True, so that its nodes can move to the GPU";
    } else if (!node.domain.empty()) {
        reason.hint = "write it with the framework's own ops, or give it a GPU form";
    }
    return reason;
}

}  // namespace opscope::dialects::theano
