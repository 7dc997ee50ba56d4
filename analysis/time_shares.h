#pragma once

#include <unordered_map>

#include "graph/model.h"
#include "graph/profile.h"

namespace opscope {

/// Divides the time of one call so that nothing counts twice: the nodes' own times, the copies, the extra ops and
/// what lies between them add up to `whole`. All times are the seconds in one call of the graph. Borrows nothing.
class TimeShares {
public:
    TimeShares(const Model& model, const Profile& profile);

    /// Of a total over the profile's calls.
    double per_call(double seconds) const { return seconds / calls_; }
    /// Without what its inner graphs ran.
    double own(const NodePath& node) const;

    /// Copies between host and device that are no nodes of the file.
    double copies() const { return copies_; }
    double extra_ops() const { return extra_ops_; }
    /// All that the profile gives a place.
    double placed() const { return placed_; }
    double between() const { return whole_ - placed_; }
    /// The time of a call, or what is placed if that is more.
    double whole() const { return whole_; }
    double percent(double seconds) const { return whole_ > 0 ? 100 * seconds / whole_ : 0; }

private:
    double calls_;
    std::unordered_map<NodePath, double, NodePathHash> own_;
    double copies_ = 0;
    double extra_ops_ = 0;
    double placed_ = 0;
    double whole_ = 0;
};

/// Scales all times down where they add up to more than a call, and says so in a note if that matters.
void fit_to_call(const Model& model, Profile& profile);

}  // namespace opscope
