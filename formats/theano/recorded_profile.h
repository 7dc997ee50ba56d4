#pragma once

#include <unordered_map>

#include "formats/pickle/object.h"
#include "graph/model.h"
#include "graph/profile.h"

namespace opscope::theano {

/// Adds what a ProfileStats object holds on the nodes of `graph`, which `nodes` gives by their pickled selves.
void add_recorded_profile(const pickle::Object& stats, const Graph& graph,
                          const std::unordered_map<pickle::Ref, NodeIndex>& nodes, Profile& profile);

}  // namespace opscope::theano
