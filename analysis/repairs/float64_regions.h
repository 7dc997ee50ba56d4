#pragma once

#include <vector>

#include "graph/patch.h"

namespace opscope {

/// The float64 values of a model, in groups that can only change their type together: those that meet in a node,
/// or that are one value inside and outside an inner graph.
class Float64Regions {
public:
    explicit Float64Regions(const Model& model);

    /// kNone for a value of another type.
    std::uint32_t region_of(Patch::Place value) const { return regions_[starts_[value.graph] + value.index]; }
    const std::vector<Patch::Place>& values(std::uint32_t region) const { return members_[region]; }

private:
    std::vector<std::uint32_t> starts_;   ///< by graph, where its values begin in `regions_`
    std::vector<std::uint32_t> regions_;  ///< for the values of all graphs in turn
    std::vector<std::vector<Patch::Place>> members_;
};

}  // namespace opscope
