#pragma once

#include <map>
#include <optional>
#include <set>

#include "analysis/float64_causes.h"
#include "analysis/repairs/float64_regions.h"
#include "graph/repair.h"
#include "graph/users.h"

namespace opscope {

/// Turns float64 into float32, one region at a time. The model's inputs and outputs keep their types behind casts,
/// and change only with --unsafe.
class Float64Narrowing {
public:
    explicit Float64Narrowing(const Flow& flow);

    Repair repair(const Float64Cause& cause);

private:
    /// The work for one region, before it is known which findings lead there.
    struct Plan {
        std::string obstacle;
        std::string risk;
        std::shared_ptr<const Patch> inside;  ///< it leaves the inputs and outputs as they are
        std::shared_ptr<const Patch> whole;
    };

    const Plan& plan_for(std::uint32_t region);
    std::set<Patch::Place> nodes_around(const std::vector<Patch::Place>& values);
    void cast_promoting_integers(Patch::Place place, Patch& patch) const;
    bool is_seen_by_callers(Patch::Place place);
    void keep_interface(const std::vector<Patch::Place>& values, Plan& plan);
    const Users& users_of(GraphId graph);

    const Flow& flow_;
    const Model& model_;
    Float64Regions regions_;
    std::set<GraphId> cores_;
    std::map<GraphId, Users> users_;
    std::map<std::uint32_t, Plan> plans_;
};

}  // namespace opscope
