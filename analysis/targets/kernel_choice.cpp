#include "analysis/targets/kernel_choice.h"

#include "analysis/targets/function_bodies.h"

namespace opscope::onnx {
namespace {

using Home = KernelChoice::Home;

/// The worst that befalls one of the steps.
KernelChoice choose_for_body(const Runtime& runtime, const OpUse& use, const Node& node,
                             const std::vector<BodyStep>& steps) {
    KernelChoice worst{runtime.has_device() ? Home::Device : Home::Host, use};
    for (const BodyStep& step : steps) {
        // Steps that are functions themselves get the attributes of the whole, under the same names.
        const Node stand_in{.op = std::string(step.use.op), .opset = use.opset, .attributes = node.attributes};
        KernelChoice choice = choose_kernel(runtime, step.use, stand_in);
        if (choice.home > worst.home && (step.is_on_data || choice.home == Home::Nowhere)) {
            worst = std::move(choice);
        }
    }
    worst.is_expanded = true;
    return worst;
}

KernelChoice choose_on_host(const Runtime& runtime, const OpUse& use, const Node& node) {
    const KernelTable& table = runtime.table;
    if (!table.is_complete()) {
        const bool is_function = use.signature() != nullptr && use.signature()->is_function;
        const bool is_expanded =
            is_function && !table.has_op(Provider::Cpu, use) && !table.has_version(runtime.provider, use);
        return {is_expanded ? Home::Device : Home::Host, use, is_expanded};
    }
    const bool has_kernel = table.has_kernel(Provider::Cpu, use);
    if (const auto steps = has_kernel ? std::nullopt : function_body(use, node.attributes)) {
        return choose_for_body(runtime, use, node, *steps);
    }
    if (!has_kernel && !table.has_kernel(Provider::Cpu, use.with_type(DType::Float16, DType::Float32))) {
        return {Home::Nowhere, use};
    }
    const std::optional<Refusal> refusal = refusal_of(Provider::Cpu, node);
    return {refusal ? Home::Nowhere : Home::Host, use, false, !has_kernel, refusal};
}

}  // namespace

KernelChoice choose_kernel(const Runtime& runtime, const OpUse& use, const Node& node) {
    if (!runtime.has_device() || !runtime.table.has_kernel(runtime.provider, use)) {
        return choose_on_host(runtime, use, node);
    }
    const std::optional<Refusal> refusal = refusal_of(runtime.provider, node);
    if (!refusal) {
        return {Home::Device, use};
    }
    KernelChoice choice =
        refusal->stops_session ? KernelChoice{Home::Nowhere, use} : choose_on_host(runtime, use, node);
    if (!choice.refusal) {
        choice.refusal = refusal;
    }
    return choice;
}

}  // namespace opscope::onnx
