#include <optional>

#include "analysis/rules/fallback_finding.h"
#include "analysis/targets/prediction.h"
#include "base/text.h"

namespace opscope {
namespace {

std::vector<Fallback> fallbacks_in(const Profile& profile, std::string_view hint) {
    std::vector<Fallback> fallbacks;
    for (const NodeProfile& node : profile.nodes) {
        if (node.fallback && node.calls > 0) {
            fallbacks.push_back({node.node, printable(node.fallback_reason), std::string(hint)});
        }
    }
    return fallbacks;
}

/// The profile says where a node ran, and the kernel table of that same provider says why.
void add_reasons(const RuleContext& context, onnx::Provider provider, std::vector<Fallback>& fallbacks) {
    std::optional<onnx::Prediction> own;
    onnx::Prediction* prediction = context.prediction;
    if (prediction == nullptr || prediction->provider() != provider) {
        prediction = &own.emplace(context.flow, context.sizes, onnx::RuntimeTarget{provider});
    }
    for (Fallback& fallback : fallbacks) {
        const Flow::SiteId site = context.flow.find(fallback.node);
        if (const auto foretold = site != kNone ? prediction->why_on_host(site) : std::nullopt) {
            fallback = *foretold;
        } else {
            fallback.hint = prediction->advice_when_unforeseen();
        }
    }
}

std::vector<Finding> find_observed_fallbacks(const RuleContext& context) {
    const Profile* profile = context.options.profile;
    if (profile == nullptr) {
        return {};
    }
    if (profile->origin != ProfileOrigin::OnnxRuntime || context.model.family != Family::Onnx) {
        return fallback_findings(context, fallbacks_in(*profile, "replace it with ops that have a device kernel"),
                                 "ran");
    }
    std::vector<Fallback> fallbacks = fallbacks_in(
        *profile, "opscope has no kernel table for this provider; the runtime's log at level INFO may give the reason");
    if (fallbacks.empty()) {
        return {};
    }
    if (const auto provider = onnx::parse_provider(profile->device); provider && provider != onnx::Provider::Cpu) {
        add_reasons(context, *provider, fallbacks);
    }
    return fallback_findings(context, fallbacks, "ran", onnx::observed_sides(context.flow, *profile));
}

}  // namespace

const Rule kObservedFallback{"observed-fallback",
                             Severity::Warning,
                             "The --profile shows that a node ran on the host while the graph ran on a device.",
                             "This is what happened in a real run, by ONNX Runtime's profile or by opscope's own. "
                             "Small shape arithmetic, which stays "
                             "on the host on purpose, is not a finding.",
                             "opscope check model.onnx --profile onnxruntime_profile.json",
                             "Follow the finding's hint: change the opset, the element type or the op.",
                             find_observed_fallbacks,
                             /*costs_time=*/true};

}  // namespace opscope
