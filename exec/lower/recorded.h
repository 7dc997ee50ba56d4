#pragma once

#include <set>

#include "exec/lower/lowering.h"

// A node of the top level that opscope cannot run may carry a Recording, which then takes the place of its kernels.
namespace opscope::exec {

/// The top-level nodes that have no kernel, or that hold a node with none.
std::set<NodeIndex> unrunnable_nodes(const Lowered& lowered);

/// Whether the node has a recording, and the file holds all of its arrays.
bool can_replay(const Node& node);

/// Emits a step that gives the recorded outputs. It fails on any inputs but the recorded ones.
Slots replay_recording(const Lowering& n);

/// Null unless the step replays a recording.
const Recording* recording_of(const Program& program, const Step& step);

}  // namespace opscope::exec
