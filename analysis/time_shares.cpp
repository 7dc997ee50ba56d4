#include "analysis/time_shares.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/definition.h"

namespace opscope {

TimeShares::TimeShares(const Model& model, const Profile& profile)
    : calls_(static_cast<double>(std::max<std::int64_t>(profile.calls, 1))) {
    const auto take_from_holder = [&](const NodePath& holder, double seconds) {
        if (const auto found = own_.find(holder); found != own_.end()) {
            found->second -= per_call(seconds);
        }
    };
    for (const NodeProfile& node : profile.nodes) {
        own_[node.node] += per_call(node.seconds);
    }
    for (const NodeProfile& node : profile.nodes) {
        take_from_holder(parent_path(node.node), node.seconds);
    }
    for (const TransferProfile& transfer : profile.transfers) {
        const std::optional<NodeRef> reader = find_node(model, transfer.node);
        if (!reader || !definition_of(*reader).is_transfer()) {
            take_from_holder(reader ? parent_path(transfer.node) : NodePath(), transfer.seconds);
            copies_ += per_call(transfer.seconds);
        }
    }
    for (const ExtraOp& extra : profile.extra_ops) {
        take_from_holder(extra.inside, extra.seconds);
        extra_ops_ += per_call(extra.seconds);
    }
    placed_ = copies_ + extra_ops_;
    for (const auto& [path, seconds] : own_) {
        placed_ += std::max(seconds, 0.0);
    }
    whole_ = std::max(placed_, profile.seconds_per_call);
}

double TimeShares::own(const NodePath& node) const {
    const auto found = own_.find(node);
    return found != own_.end() ? std::max(found->second, 0.0) : 0;
}

void fit_to_call(const Model& model, Profile& profile) {
    constexpr double kRounding = 1e-9;
    constexpr double kWorthANote = 0.02;
    const double placed = TimeShares(model, profile).placed();
    if (profile.seconds_per_call <= 0 || placed <= profile.seconds_per_call * (1 + kRounding)) {
        return;
    }
    const double factor = profile.seconds_per_call / placed;
    for (NodeProfile& node : profile.nodes) {
        node.seconds *= factor;
    }
    for (TransferProfile& transfer : profile.transfers) {
        transfer.seconds *= factor;
    }
    for (ExtraOp& extra : profile.extra_ops) {
        extra.seconds *= factor;
    }
    for (MemorySample& sample : profile.memory) {
        sample.start *= factor;
        sample.seconds *= factor;
    }
    if (factor < 1 - kWorthANote) {
        profile.notes.push_back(fmt::format(
            "the nodes' times add up to {} in a call of {}, because nodes ran side by side or some calls were slow; "
            "they were scaled down to the call",
            format_seconds(placed), format_seconds(profile.seconds_per_call)));
    }
}

}  // namespace opscope
