#pragma once

#include <vector>

#include "analysis/time_shares.h"
#include "graph/statistical_model.h"

namespace opscope {

/// The scopes that the node's own time is divided among. A node in an inner graph goes with the node around it, unless
/// it has a variable of its own. Empty if it serves no variable.
std::vector<ScopeShare> variable_shares(const Model& model, NodePath node);

/// The seconds in one call that serve a variable.
struct VariableTime {
    double density = 0;
    double gradient = 0;
    double shared = 0;    ///< the part of both that is an estimate, since its nodes serve other variables too
    double recorded = 0;  ///< the part that was timed in Python
    const NodeProfile* slowest = nullptr;
    double in_slowest = 0;

    double total() const { return density + gradient; }
};

/// By variable; the model must have some. Borrows the profile.
std::vector<VariableTime> variable_times(const Model& model, const Profile& profile, const TimeShares& shares);

}  // namespace opscope
