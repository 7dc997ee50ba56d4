#include "analysis/host_reasons.h"

#include <algorithm>
#include <utility>

#include "analysis/recorded_placement.h"
#include "analysis/targets/prediction.h"
#include "base/text.h"

namespace opscope {

HostReasons::HostReasons(const Flow& flow, const Sizes& sizes) : flow_(flow), sizes_(sizes) {}
HostReasons::~HostReasons() = default;

Fallback HostReasons::explain(Flow::SiteId site) {
    if (!std::exchange(has_looked_for_provider_, true)) {
        if (const auto provider = onnx::recorded_provider(flow_); provider && provider != onnx::Provider::Cpu) {
            prediction_ = std::make_unique<onnx::Prediction>(flow_, sizes_, onnx::RuntimeTarget{*provider});
        }
    }
    if (const auto foretold = prediction_ ? prediction_->why_on_host(site) : std::nullopt) {
        return *foretold;
    }
    const HostReason reason = reason_for_host(flow_, site);
    Fallback fallback{flow_.path(site), reason.why, reason.hint, reason.cause, reason.summary, reason.edits_source};
    if (prediction_ && reason.why.empty()) {
        fallback.hint = prediction_->advice_when_unforeseen();
    }
    if (fallback.cause.empty()) {
        fallback.cause = "host-" + printable(flow_.node(site).op);
        fallback.summary = "{ops} runs on the host" + (reason.why.empty() ? "" : " because " + reason.why);
    }
    return fallback;
}

std::string HostReasons::cause_of_copy(Flow::SiteId copy) {
    constexpr std::size_t kMostLooks = 64;
    const bool looks_ahead = flow_.definition(copy).has(Trait::CopiesToHost);
    std::vector<Flow::SlotId> near = flow_.outputs(copy);
    for (std::size_t next = 0; next < near.size(); ++next) {
        const Flow::SiteId site = flow_.slots()[near[next]].site;
        if (site != kNone && !inputs_from_device(flow_, site).empty()) {
            return explain(site).cause;
        }
        // The search stays on the host.
        if (next == 0 || site == kNone || !flow_.definition(site).is_transfer()) {
            const auto more = looks_ahead ? flow_.readers(near[next]) : flow_.sources(near[next]);
            std::copy_n(more.begin(), std::min(more.size(), kMostLooks - std::min(near.size(), kMostLooks)),
                        std::back_inserter(near));
        }
    }
    return "";
}

}  // namespace opscope
