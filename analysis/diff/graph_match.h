#pragma once

#include <map>

#include "analysis/diff/matcher.h"

namespace opscope {

/// How one use of a graph corresponds between the two models.
struct GraphMatch {
    GraphId old_graph = 0;
    GraphId new_graph = 0;
    Partners partners;
    /// By the new node's index and the body's.
    std::map<std::pair<NodeIndex, std::size_t>, GraphMatch> bodies;
};

GraphMatch match_models(Signer& old_signer, Signer& new_signer);

}  // namespace opscope
