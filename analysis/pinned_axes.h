#pragma once

#include <string>
#include <vector>

#include "graph/model.h"
#include "graph/node_path.h"

namespace opscope {

/// An axis of an input that the file leaves open, but that works with one size only, or with a few.
struct PinnedAxis {
    ValueId input = kNone;  ///< the first that has it, where several share its name
    int axis = 0;
    NodePath node;      ///< the first that needs those sizes
    std::string sizes;  ///< printable, and completes "it works only": "with the size 3"
};

std::vector<PinnedAxis> find_pinned_axes(const Model& model);

}  // namespace opscope
