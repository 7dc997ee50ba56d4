#pragma once

#include <vector>

#include "analysis/targets/kernel_choice.h"
#include "analysis/targets/side.h"
#include "graph/profile.h"

// Where ONNX Runtime puts nodes.
namespace opscope::onnx {

/// All by site.
struct Placement {
    /// A node that no provider can run counts as on the device, so that nothing follows from it.
    std::vector<Side> sides;
    std::vector<KernelChoice> choices;
    /// For a node that has a device kernel and stays on the host because its inputs are there: the first node
    /// of that run which does more than shape arithmetic. kNone for all others.
    std::vector<Flow::SiteId> kept_by;
    /// The node is on the host, and is no shape arithmetic.
    std::vector<bool> falls_back;
};

Placement predict_placement(const Flow& flow, const Runtime& runtime);

/// Where the nodes ran in one of ONNX Runtime's profiles.
std::vector<Side> observed_sides(const Flow& flow, const Profile& profile);

/// Marks those nodes of such a profile which ran on the host beside a device, shape arithmetic aside.
void mark_fallbacks(const Flow& flow, Profile& profile);

}  // namespace opscope::onnx
