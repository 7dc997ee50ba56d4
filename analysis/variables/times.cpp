#include "analysis/variables/times.h"

#include <algorithm>
#include <map>

#include "graph/scope.h"

namespace opscope {

std::vector<ScopeShare> variable_shares(const Model& model, NodePath node) {
    for (; model.statistical && !node.empty(); node.pop_back()) {
        const std::optional<NodeRef> found = find_node(model, node);
        if (!found) {
            continue;
        }
        const Node& at = found->node();
        if (!at.shares.empty()) {
            return at.shares;
        }
        if (model.statistical->owner_of(at.scope) != nullptr) {
            return {{at.scope, 1}};
        }
    }
    return {};
}

std::vector<VariableTime> variable_times(const Model& model, const Profile& profile, const TimeShares& shares) {
    const std::vector<ModelVariable>& variables = model.statistical->variables;
    std::vector<VariableTime> times(variables.size());
    for (const NodeProfile& node : profile.nodes) {
        std::map<const ModelVariable*, double> parts;
        for (const auto& [scope, share] : variable_shares(model, node.node)) {
            if (const ModelVariable* owner = model.statistical->owner_of(scope)) {
                VariableTime& time = times[static_cast<std::size_t>(owner - variables.data())];
                const double seconds = share * shares.own(node.node);
                (is_gradient_scope(scope) ? time.gradient : time.density) += seconds;
                parts[owner] += seconds;
            }
        }
        for (const auto& [owner, seconds] : parts) {
            VariableTime& time = times[static_cast<std::size_t>(owner - variables.data())];
            time.shared += parts.size() > 1 ? seconds : 0;
            time.recorded += node.is_recorded ? seconds : 0;
            if (seconds > time.in_slowest) {
                time.slowest = &node;
                time.in_slowest = seconds;
            }
        }
    }
    return times;
}

}  // namespace opscope
