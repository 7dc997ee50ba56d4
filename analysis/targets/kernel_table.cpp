#include "analysis/targets/kernel_table.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "dialects/onnx/ops.h"

namespace opscope {

std::string_view ort_kernels_text();

namespace onnx {
namespace {

const TypeSignature* signature_at(const Node& node, int opset) {
    const OpDefinition* definition = dialects::onnx::find_op(node.domain, node.op, opset);
    return definition != nullptr ? definition->signature : nullptr;
}

bool is_set(const Node& node, std::string_view name) {
    const Attribute* attribute = node.attributes.find(name);
    return attribute != nullptr && *attribute != Attribute(0);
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

/// The option that the CUDA kernel refuses, and the way out.
std::optional<std::pair<std::string_view, std::string_view>> refused_option(const Node& node) {
    if (node.op == "LSTM" || node.op == "GRU" || node.op == "RNN") {
        if (node.attributes.has("clip")) {
            return {{"the attribute clip", "export it without clipping"}};
        }
        if (has_custom_activations(node)) {
            return {{"custom activations", "use the default activations"}};
        }
        if (node.op == "LSTM" && node.inputs.size() > 7 && node.inputs[7] != kNone) {
            return {{"peepholes", "export it without peephole weights"}};
        }
        if (is_set(node, "input_forget")) {
            return {{"the attribute input_forget", "export it with input_forget=0"}};
        }
        if (node.attributes.has("linear_before_reset") && !is_set(node, "linear_before_reset")) {
            return {{"linear_before_reset=0", "use linear_before_reset=1 (reset_after=True in Keras)"}};
        }
    }
    if (node.op == "ConvTranspose" &&
        (has_uneven_pads(node) || node.attributes.peek_text("auto_pad").starts_with("SAME"))) {
        return {{"asymmetric or SAME padding (pads, auto_pad)", "pad evenly, and crop the result with Slice"}};
    }
    if ((node.op == "ArgMax" || node.op == "ArgMin") && is_set(node, "select_last_index")) {
        return {{"the attribute select_last_index", "export it with select_last_index=0"}};
    }
    return std::nullopt;
}

}  // namespace

KernelTable::KernelTable(std::string_view text) {
    int number = 0;
    for (const std::string_view line : split(text.empty() ? ort_kernels_text() : text, '\n')) {
        ++number;
        auto fields = split(trim(line), '\t');
        if (fields[0].empty() || fields[0].starts_with('#')) {
            continue;
        }
        fields.resize(6);
        const auto first = parse_integer(fields[3]);
        const auto last = parse_integer(fields[4]);
        if (fields[0] == "release") {
            runtime_ = "ONNX Runtime " + printable(fields[1]);
        } else if (first && last && (fields[0] == "cuda" || fields[0] == "cpu")) {
            (fields[0] == "cuda" ? cuda_ : cpu_)[{fields[1], fields[2]}].push_back(
                {static_cast<int>(*first), static_cast<int>(*last), parse_type_variables(fields[5])});
        } else {
            throw InputError(
                fmt::format("the kernel table, line {}: not a row that make_kernel_table.py writes", number));
        }
    }
    if (runtime_.empty() || cuda_.empty()) {
        throw InputError("the kernel table names no release or no kernel; make it with make_kernel_table.py");
    }
}

const KernelTable::Kernel* KernelTable::find(const Kernels& kernels, const Node& node, int version) {
    if (const auto of_op = kernels.find({node.domain, node.op}); of_op != kernels.end()) {
        for (const Kernel& kernel : of_op->second) {
            if (kernel.first <= version && version <= kernel.last) {
                return &kernel;
            }
        }
    }
    return nullptr;
}

Fallback KernelTable::missing_version(const Node& node, int version) const {
    const auto of_op = cuda_.find({node.domain, node.op});
    if (of_op == cuda_.end()) {
        return {{},
                fmt::format("{} has no CUDA kernel for {}", runtime_,
                            node.domain.empty() ? "this op" : "this op of " + printable(node.domain)),
                "express it with ops that have one, or move it to the start or the end of the model"};
    }
    int older = 0;
    int newer = INT32_MAX;
    for (const Kernel& kernel : of_op->second) {
        older = kernel.last < version ? std::max(older, kernel.last) : older;
        newer = kernel.first > version ? std::min(newer, kernel.first) : newer;
    }
    const TypeSignature* last_served = signature_at(node, older);
    const int last_opset = std::max(older, last_served != nullptr ? last_served->until : 0);
    const int opset = newer != INT32_MAX ? newer : last_opset;
    return {{},
            fmt::format("{} has no CUDA kernel for it at opset {}", runtime_, node.opset),
            fmt::format("export at opset {}", opset)};
}

std::optional<Fallback> KernelTable::missing_type(const Graph& graph, const Node& node, const TypeSignature& schema,
                                                  const Kernel& kernel) const {
    const auto inputs = node.explicit_inputs();
    for (std::size_t at = 0; at < inputs.size() + node.outputs.size(); ++at) {
        const bool is_input = at < inputs.size();
        const ValueId value = is_input ? inputs[at] : node.outputs[at - inputs.size()];
        const Parameter* parameter = is_input ? schema.input(at) : schema.output(at - inputs.size());
        const auto allowed = parameter != nullptr ? kernel.types.find(parameter->variable) : kernel.types.end();
        const DType dtype = value == kNone ? DType::Unknown : graph.values[value].type.dtype;
        if (allowed != kernel.types.end() && dtype != DType::Unknown && !allowed->second.contains(dtype)) {
            return Fallback{{},
                            fmt::format("the CUDA kernel of {} does not {} {}", runtime_, is_input ? "take" : "give",
                                        dtype_name(dtype)),
                            allowed->second.contains(DType::Float32) ? "cast to float32 before it"
                                                                     : "cast to one of " + allowed->second.names()};
        }
    }
    return std::nullopt;
}

std::optional<Fallback> KernelTable::missing_kernel(const Graph& graph, const Node& node) const {
    if (node.op == "Constant" || node.body(BodyKind::Call) != nullptr) {
        return std::nullopt;  // these become an initializer, and the function's own nodes
    }
    const TypeSignature* schema = signature_at(node, node.opset);
    const int version = schema != nullptr ? schema->since : node.opset;
    const Kernel* kernel = find(cuda_, node, version);
    std::optional<Fallback> missing;
    if (kernel == nullptr) {
        missing = missing_version(node, version);
    } else if (schema != nullptr) {
        missing = missing_type(graph, node, *schema, *kernel);
    }
    if (const auto option = refused_option(node); option && !missing) {
        missing = {{},
                   fmt::format("the CUDA kernel of {} does not take {}", runtime_, option->first),
                   std::string(option->second)};
    }
    const bool is_expanded = schema != nullptr && schema->is_function && !cpu_.contains({node.domain, node.op});
    return is_expanded && kernel == nullptr ? std::nullopt : missing;
}

}  // namespace onnx
}  // namespace opscope
