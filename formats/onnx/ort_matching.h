#pragma once

#include <vector>

#include "analysis/flow.h"
#include "formats/onnx/ort_events.h"

namespace opscope::ort {

/// What one of the runtime's nodes is in the file.
struct Match {
    Flow::SiteId site = kNone;  ///< the node that gets its time; kNone if the runtime added it
    /// All the nodes that it stands for, in order. Empty if it is simply that node.
    std::vector<Flow::SiteId> replaced;
};

/// Whether it is a copy between host and device.
bool is_copy(const RuntimeNode& node);

/// Whether it is a part of the graph that a provider such as OpenVINO or TensorRT compiled into one op.
bool is_compiled_part(const RuntimeNode& node);

/// One for each of the runtime's nodes.
std::vector<Match> match_nodes(const Flow& flow, const std::vector<RuntimeNode>& nodes);

}  // namespace opscope::ort
