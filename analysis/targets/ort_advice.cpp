#include "analysis/targets/ort_advice.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/core.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "base/word_list.h"

namespace opscope::onnx {
namespace {

using ChosenHome = KernelChoice::Home;

constexpr int kOldestOpset = 7;

bool is_quantizer(const OpUse& use) {
    return among(use.op, "QuantizeLinear DequantizeLinear MatMulInteger ConvInteger");
}

bool works_on_quantised_weights(const OpUse& use) {
    const bool reads_bytes = !use.inputs.empty() && is_integer(use.inputs[0]) && dtype_bits(use.inputs[0]) == 8;
    return among(use.op, "MatMulInteger ConvInteger MatMulIntegerToFloat QAttention") ||
           (use.op == "Gather" && reads_bytes);
}

/// Another way to write an op that a provider lacks, in ops that it has.
std::string rewrite_hint(const KernelTable& table, Provider provider, const OpUse& use) {
    struct Rewrite {
        std::string_view op;
        std::string_view needs;
        std::string_view hint;
    };
    static constexpr auto kRewrites = std::to_array<Rewrite>({
        {"ConstantOfShape", "Expand", "expand a scalar to that shape, in place of zeros_like, ones_like or full"},
        {"IsNaN", "Equal", "write it as x != x"},
        {"LogSoftmax", "ReduceLogSumExp", "write it as x - logsumexp(x)"},
        {"Mean", "Add", "add the operands and divide"},
        {"NonMaxSuppression", "Identity", "return the boxes and scores, and select among them after the model"},
        {"NonZero", "Where", "keep the whole tensor and use where(mask, a, b), in place of indexing by the mask"},
        {"Round", "Floor", "write it as floor(x + 0.5), which differs only at exact halves"},
        {"STFT", "Conv", "write it as a convolution with the windowed sines and cosines as its weights"},
        {"Sum", "Add", "write it with Add"},
        {"Tan", "Sin", "write it as sin(x) / cos(x)"},
    });
    const auto* found = std::ranges::find(kRewrites, use.op, &Rewrite::op);
    if (found != kRewrites.end() && !table.has_op(provider, use) && table.has_op(provider, {"", found->needs})) {
        return std::string(found->hint);
    }
    return "express it with ops that have a kernel, or do that step before or after the model";
}

/// The types that could stand in, the best first.
std::vector<DType> stand_ins_for(DType dtype, const OpUse& use) {
    if (is_float(dtype) && dtype_bits(dtype) >= 16) {
        return {DType::Float32};
    }
    if (is_quantizer(use)) {
        return {DType::Int8, DType::UInt8};
    }
    if (dtype == DType::String) {
        return {};
    }
    return {DType::Int32, DType::Int64, DType::Float32};
}

/// Whether the provider itself runs such a node, whole or as its function body.
bool runs_on(const KernelTable& table, Provider provider, const OpUse& use) {
    const Node plain{.op = std::string(use.op), .domain = std::string(use.domain), .opset = use.opset};
    const KernelChoice choice = choose_kernel({table, provider}, use, plain);
    const bool is_listed = table.has_kernel(provider, use);
    return is_listed ||
           (table.is_complete() && choice.home == (provider == Provider::Cpu ? ChosenHome::Host : ChosenHome::Device));
}

std::string type_remedy(const KernelTable& table, Provider provider, const OpUse& use) {
    DType refused = table.refused_type(provider, use);
    // An op that is only ever expanded has no kernel to ask.
    if (!table.has_op(provider, use) && !use.inputs.empty()) {
        refused = use.inputs[0];
    }
    if (refused == DType::Unknown) {
        return "";
    }
    if (use.op == "DequantizeLinear" && refused == DType::Int32) {
        return "leave the biases in float (extra_options={'QuantizeBias': False} in ONNX Runtime's quantiser)";
    }
    for (const DType other : stand_ins_for(refused, use)) {
        if (other == refused || !runs_on(table, provider, use.with_type(refused, other))) {
            continue;
        }
        if (is_quantizer(use) && !is_float(other)) {
            return fmt::format("quantise to {} in place of {}", dtype_name(other), dtype_name(refused));
        }
        std::string_view limit;
        if (is_integer(refused) && dtype_bits(refused) >= 32 && other != DType::Int64) {
            limit = is_float(other) ? ", which is exact up to 16,777,216" : ", if the values fit";
        }
        return fmt::format("use {} in place of {} there{}", dtype_name(other), dtype_name(refused), limit);
    }
    return "";
}

std::string either_of(std::vector<std::string> hints) {
    std::erase(hints, "");
    return join(hints, ", or ");
}

std::string op_title(const OpUse& use) {
    return printable(use.op) + (use.domain.empty() ? "" : " of " + printable(use.domain));
}

Traffic largest_value(const Flow& flow, const Sizes& sizes, Flow::SiteId site) {
    Traffic largest;
    for (const std::vector<Flow::SlotId>& values : {flow.inputs(site), flow.outputs(site)}) {
        for (const Flow::SlotId value : values) {
            largest = std::ranges::max(sizes.bytes(value), largest, {}, &Traffic::bytes);
        }
    }
    return largest;
}

OpUse at_opset(OpUse use, int opset) {
    use.opset = opset;
    return use;
}

}  // namespace

Adviser::Adviser(const Flow& flow, const Sizes& sizes, const Runtime& runtime, const Placement& placement)
    : flow_(flow), sizes_(sizes), runtime_(runtime), placement_(placement) {
    for (const KernelChoice& choice : placement.choices) {
        quantizes_dynamically_ |= choice.use.op.starts_with("DynamicQuantize");
        if (choice.use.domain.empty() && !choice.use.op.empty() && !choice.is_expanded) {
            uses_.insert(choice.use);
        }
    }
}

Fallback Adviser::explain(Flow::SiteId site) {
    const KernelChoice& choice = placement_.choices[site];
    const OpUse whole = use_of(flow_.scope(site).graph(), flow_.node(site));
    Fallback fallback;
    if (choice.home == ChosenHome::Device) {
        fallback = explain_kept(site);
    } else if (choice.refusal) {
        fallback = explain_refusal(choice);
    } else if (choice.home == ChosenHome::Nowhere) {
        fallback = explain_stop(choice, whole);
    } else {
        fallback = explain_missing(choice, whole);
    }
    if (const auto family = choice.home == ChosenHome::Host ? explain_family(site) : std::nullopt) {
        fallback = {{}, fallback.reason, family->hint, family->cause, family->summary};
    }
    if (choice.is_expanded) {
        fallback.reason =
            fmt::format("it is expanded into simpler ops, among them {}, and {}", choice.use.op, fallback.reason);
    }
    if (choice.needs_casts) {
        fallback.reason += ", and the host computes it in float32 between two casts";
    }
    fallback.node = flow_.path(site);
    return fallback;
}

Fallback Adviser::explain_opset(Flow::SiteId site) const {
    const KernelTable& newest = KernelTable::built_in();
    const int opset = flow_.node(site).opset;
    const int limit = runtime_.table.newest_opset();
    const std::string reason =
        fmt::format("the model has opset {}, and {} reads none after {}", opset, runtime_.table.title(), limit);
    const std::string upgrade = opset <= newest.newest_opset() ? "use " + newest.title() : "";
    return {flow_.path(site), reason, either_of({fmt::format("export at opset {} or lower", limit), upgrade}),
            "opset-too-new", reason};
}

Fallback Adviser::explain_kept(Flow::SiteId site) {
    const Flow::SiteId first = placement_.kept_by[site];
    if (placement_.choices[first].home == ChosenHome::Host) {
        Fallback fallback = explain(first);
        fallback.reason = fmt::format("it follows {}, which has no {} kernel, and reads nothing from the device",
                                      describe_node(flow_, first), provider_title(runtime_.provider));
        fallback.follows = true;
        fallback.edits_source = false;
        return fallback;
    }
    const std::string start = describe_node(flow_, first);
    const std::string size = to_string(largest_value(flow_, sizes_, first));
    return {{},
            fmt::format("{} takes this work on {} for shape arithmetic, since {} reads only sizes, graph inputs and "
                        "small constants",
                        runtime_.table.title(), to_string(largest_value(flow_, sizes_, site)),
                        first == site ? "it" : start),
            fmt::format("apply {} after a step that runs on the device, and not to the input itself; or "
                        "pass the size as an input, or make that axis fixed",
                        start),
            "kept-on-host",
            fmt::format("{} takes work on {} for shape arithmetic, and keeps it on the host", runtime_.table.title(),
                        size)};
}

Fallback Adviser::explain_refusal(const KernelChoice& choice) const {
    const Refusal& refusal = *choice.refusal;
    const std::string kernel =
        refusal.stops_session ? "kernel" : fmt::format("{} kernel", provider_title(runtime_.provider));
    return {{},
            fmt::format("the {} of {} does not take {}", kernel, runtime_.table.title(), refusal.option),
            std::string(refusal.hint),
            fmt::format("option-{}", refusal.option),
            fmt::format("the {} for {{ops}} in {} does not take {}", kernel, runtime_.table.title(), refusal.option)};
}

Fallback Adviser::explain_missing(const KernelChoice& choice, const OpUse& whole) {
    const KernelTable& table = runtime_.table;
    const OpUse& use = choice.use;
    const std::string lacks = fmt::format("{} has no {} kernel", table.title(), provider_title(runtime_.provider));
    Fallback fallback{.hint = either_of({remedy(runtime_.provider, whole), newer_release(runtime_.provider, whole)})};
    if (const DType refused = table.refused_type(runtime_.provider, use); refused != DType::Unknown) {
        fallback.reason = fmt::format("{} for it that takes {}", lacks, dtype_name(refused));
        fallback.cause = fmt::format("type-{}", dtype_name(refused));
        fallback.summary = fmt::format("{} that takes {} for {{ops}}", lacks, dtype_name(refused));
    } else if (!use.container.empty() && table.has_op(runtime_.provider, use) && fallback.hint.empty()) {
        fallback.reason = lacks + " for it that takes a sequence or an optional value";
        fallback.cause = "sequences";
        fallback.summary = lacks + " that takes a sequence or an optional value for {ops}";
        fallback.hint = "use plain tensors there";
    } else if (table.has_op(runtime_.provider, use)) {
        fallback.reason = fmt::format("{} for it at opset {}", lacks, use.opset);
        fallback.cause = fmt::format("opset-{}", use.opset);
        fallback.summary = fmt::format("{} at opset {} for {{ops}}", lacks, use.opset);
    } else {
        fallback.reason = lacks + " for this op" + (use.domain.empty() ? "" : " of " + printable(use.domain));
        fallback.cause = "op-" + printable(use.op);
        fallback.summary = lacks + " for " + op_title(use);
    }
    if (fallback.hint.empty()) {
        const bool is_fused = use.domain.starts_with("com.microsoft");
        fallback.hint = is_fused ? "use the model as it was before ONNX Runtime optimized it for another provider"
                                 : rewrite_hint(table, runtime_.provider, use);
        fallback.edits_source = !is_fused;
    }
    return fallback;
}

Fallback Adviser::explain_stop(const KernelChoice& choice, const OpUse& whole) {
    const KernelTable& table = runtime_.table;
    const OpUse& use = choice.use;
    if (!table.has_domain(use.domain)) {
        const std::string lacks = fmt::format("{} has no ops of the domain {}", table.title(), quoted(use.domain));
        return {{},
                lacks,
                "register the library that holds them with register_custom_ops_library, and then suppress this finding",
                "domain-" + printable(use.domain),
                lacks};
    }
    const std::string lacks =
        fmt::format("{} has no {}CPU kernel", table.title(),
                    runtime_.has_device() ? fmt::format("{} or ", provider_title(runtime_.provider)) : "");
    DType refused = table.refused_type(Provider::Cpu, use);
    if (refused == DType::Unknown) {
        refused = table.refused_type(runtime_.provider, use);
    }
    Fallback fallback{.cause = "no-kernel-" + printable(use.op)};
    std::string what;
    if (refused != DType::Unknown) {
        what = fmt::format(" in {}", dtype_name(refused));
        fallback.cause = fmt::format("no-kernel-{}", dtype_name(refused));
    } else if (table.has_op(Provider::Cpu, use) || table.has_op(runtime_.provider, use)) {
        what = fmt::format(" at opset {}", use.opset);
        fallback.cause = fmt::format("no-kernel-opset-{}", use.opset);
    }
    fallback.reason = lacks + " for " + op_title(use) + what;
    fallback.summary = lacks + " for {ops}" + what;
    const std::string on_device = remedy(runtime_.provider, whole);
    const std::string newer = newer_release(runtime_.provider, whole);
    const bool has_cuda = runtime_.provider != Provider::Cuda && table.has_kernel(Provider::Cuda, whole);
    fallback.hint = either_of({on_device.empty() ? remedy(Provider::Cpu, whole) : on_device,
                               newer.empty() ? newer_release(Provider::Cpu, whole) : newer,
                               has_cuda ? "run it with the CUDA provider, which has the kernel" : ""});
    if (fallback.hint.empty()) {
        fallback.hint = rewrite_hint(table, runtime_.provider, use);
        fallback.edits_source = true;
    }
    return fallback;
}

/// Some tools write whole sets of ops that the device lacks. The choice of that tool is then the one cause.
std::optional<Fallback> Adviser::explain_family(Flow::SiteId site) const {
    constexpr std::string_view kWeightsOnly =
        "use the float model on a GPU, or one whose weights alone are quantised (MatMulNBits)";
    const OpUse& use = placement_.choices[site].use;
    const auto family = [&](std::string cause, std::string_view subject, std::string_view hint) {
        const std::string summary = fmt::format("{} no {} kernels", subject, provider_title(runtime_.provider));
        return Fallback{.hint = std::string(hint), .cause = std::move(cause), .summary = summary};
    };
    if (use.op.starts_with("DynamicQuantize") || (quantizes_dynamically_ && works_on_quantised_weights(use))) {
        const bool runs_qdq = runtime_.table.has_op(runtime_.provider, {"", "QuantizeLinear"});
        return family("dynamic-quantization", "dynamic quantisation has",
                      runs_qdq ? "use the float or QDQ model on a GPU" : kWeightsOnly);
    }
    if (runtime_.table.has_op(runtime_.provider, use)) {
        return std::nullopt;
    }
    if (use.op.starts_with("QLinear") || use.op == "QGemm") {
        return family("operator-quantization", "quantisation in the QOperator format has",
                      "use the float model on a GPU");
    }
    if (use.op == "QuantizeLinear") {
        return family("activation-quantization", "the quantisation of activations has", kWeightsOnly);
    }
    if (use.domain == "ai.onnx.ml") {
        return family("classical-ml", "these ops of ai.onnx.ml have",
                      "run this model on the CPU, or convert it to tensor ops");
    }
    if (use.op.starts_with("Random") || use.op == "Multinomial") {
        return family("random-numbers", "random numbers have",
                      "draw them outside the model, and pass them as an input");
    }
    return std::nullopt;
}

std::string Adviser::remedy(Provider provider, const OpUse& use) {
    const auto [known, is_new] = remedies_.emplace(std::pair(provider, use), "");
    if (!is_new) {
        return known->second;
    }
    const std::optional<int> opset = better_opset(provider, use);
    const std::string export_at = opset ? fmt::format("export at opset {}", *opset) : "";
    std::string text = either_of({export_at, type_remedy(runtime_.table, provider, use)});
    for (int older = std::min(use.opset - 1, newest_opset());
         text.empty() && use.domain.empty() && older >= kOldestOpset; --older) {
        const OpUse moved = at_opset(use, older);
        if (const std::string retype = moved.signature() != nullptr ? type_remedy(runtime_.table, provider, moved) : "";
            !retype.empty()) {
            text = fmt::format("export at opset {} and {}", older, retype);
        }
    }
    known->second = text;
    return text;
}

/// Of those that have the kernel, the nearest one that suits the most of the model's other nodes.
std::optional<int> Adviser::better_opset(Provider provider, const OpUse& use) {
    const auto drawbacks = [&](int opset) {
        return std::pair(losses_at(provider, opset), std::abs(opset - std::int64_t{use.opset}));
    };
    std::optional<int> best;
    for (int opset = kOldestOpset; use.domain.empty() && opset <= newest_opset(); ++opset) {
        const OpUse moved = at_opset(use, opset);
        // The types must be valid there, which a kernel that serves many versions does not tell.
        if (moved.is_valid() && runs_on(runtime_.table, provider, moved) &&
            (!best || drawbacks(opset) < drawbacks(*best))) {
            best = opset;
        }
    }
    return best;
}

int Adviser::newest_opset() const {
    return runtime_.table.is_complete() ? runtime_.table.newest_opset() : KernelTable::built_in().newest_opset();
}

int Adviser::losses_at(Provider provider, int opset) {
    const auto [known, is_new] = losses_.emplace(std::pair(provider, opset), 0);
    if (is_new) {
        const auto lacks_kernel = [&](const OpUse& use) {
            return !runs_on(runtime_.table, provider, at_opset(use, opset));
        };
        known->second = static_cast<int>(std::ranges::count_if(uses_, lacks_kernel));
    }
    return known->second;
}

std::string Adviser::newer_release(Provider provider, const OpUse& use) const {
    const KernelTable& newest = KernelTable::built_in();
    if (!runs_on(newest, provider, use) || !runtime_.table.is_older_than(KernelTable::releases().front())) {
        return "";
    }
    return fmt::format("use {}, which has the kernel", newest.title());
}

}  // namespace opscope::onnx
