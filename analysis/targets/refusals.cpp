// No registry lists these. They are in the providers' code, and tests/data/placements holds them against a release.
#include "analysis/targets/refusals.h"

#include <algorithm>

#include "base/text.h"
#include "base/word_list.h"

namespace opscope::onnx {
namespace {

bool is_set(const Node& node, std::string_view name) {
    const Attribute* attribute = node.attributes.find(name);
    return attribute != nullptr && *attribute != Attribute(0);
}

bool is_given(const std::vector<ValueId>& values, std::size_t position) {
    return position < values.size() && values[position] != kNone;
}

bool is_recurrent(const Node& node) {
    return node.domain.empty() && among(node.op, "LSTM GRU RNN");
}

bool has_custom_activations(const Node& node) {
    const Attribute* given = node.attributes.find("activations");
    std::vector<std::string_view> usual{"tanh"};
    if (node.op != "RNN") {
        usual = split(node.op == "LSTM" ? "sigmoid tanh tanh" : "sigmoid tanh", ' ');
    }
    for (std::size_t at = 0; given != nullptr && given->is_list() && at < given->as_list().size(); ++at) {
        if (to_lower(to_string(given->as_list()[at])) != usual[at % usual.size()]) {
            return true;
        }
    }
    return node.attributes.has("activation_alpha") || node.attributes.has("activation_beta");
}

bool has_uneven_pads(const Node& node) {
    const Attribute* pads = node.attributes.find("pads");
    if (pads == nullptr || !pads->is_list()) {
        return false;
    }
    const auto middle = pads->as_list().begin() + std::ssize(pads->as_list()) / 2;
    return !std::equal(pads->as_list().begin(), middle, middle);
}

std::optional<Refusal> refused_layout(const Node& node) {
    if (is_recurrent(node) && is_set(node, "layout")) {
        return Refusal{"layout=1", "export it with layout=0, between two Transpose nodes", true};
    }
    return std::nullopt;
}

std::optional<Refusal> refused_by_cudnn(const Node& node) {
    if (node.attributes.has("clip")) {
        return Refusal{"the attribute clip", "export it without clipping"};
    }
    if (has_custom_activations(node)) {
        return Refusal{"custom activations", "use the default activations"};
    }
    if (node.op == "LSTM" && is_given(node.inputs, 7)) {
        return Refusal{"peepholes", "export it without peephole weights"};
    }
    if (is_set(node, "input_forget")) {
        return Refusal{"the attribute input_forget", "export it with input_forget=0"};
    }
    if (node.op == "GRU" && !is_set(node, "linear_before_reset")) {
        return Refusal{"linear_before_reset=0",
                       "train and export it with linear_before_reset=1, as PyTorch does (reset_after=True in Keras)"};
    }
    return refused_layout(node);
}

std::optional<Refusal> refused_by_cuda(const Node& node) {
    if (is_recurrent(node)) {
        return refused_by_cudnn(node);
    }
    const bool pads_itself = node.attributes.peek_text("auto_pad").starts_with("SAME");
    if (node.op == "ConvTranspose" && (has_uneven_pads(node) || pads_itself)) {
        return Refusal{"asymmetric or SAME padding (pads, auto_pad)", "pad evenly, and crop the result with Slice"};
    }
    if (node.op == "BatchNormalization" && is_set(node, "training_mode")) {
        return Refusal{"training_mode=1", "export the model in evaluation mode", true};
    }
    if (among(node.op, "ArgMax ArgMin") && is_set(node, "select_last_index")) {
        return Refusal{"the attribute select_last_index", "export it with select_last_index=0"};
    }
    return std::nullopt;
}

std::optional<Refusal> refused_by_webgpu(const Node& node) {
    if (node.domain.empty() && node.opset < 7) {
        return Refusal{"opsets before 7", "export at opset 7 or later"};
    }
    if (node.domain != "com.microsoft") {
        return std::nullopt;
    }
    const bool has_past = is_given(node.inputs, 4) || is_given(node.inputs, 6) || is_given(node.outputs, 1) ||
                          is_set(node, "past_present_share_buffer");
    if (node.op == "Attention" && (is_given(node.inputs, 3) || has_past)) {
        return Refusal{"a mask or a past state",
                       "fuse it as MultiHeadAttention (--use_multi_head_attention), or leave attention unfused"};
    }
    if (node.op == "MatMulBnb4" && node.attributes.has("transB") && !is_set(node, "transB")) {
        return Refusal{"transB=0", "store the weights transposed, with transB=1"};
    }
    return std::nullopt;
}

}  // namespace

std::optional<Refusal> refusal_of(Provider provider, const Node& node) {
    switch (provider) {
        case Provider::Cuda: return refused_by_cuda(node);
        case Provider::WebGpu: return refused_by_webgpu(node);
        case Provider::Cpu: break;
    }
    return refused_layout(node);
}

}  // namespace opscope::onnx
