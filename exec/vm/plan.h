#pragma once

#include <functional>

#include "exec/core/program.h"
#include "exec/run.h"

// The passes between lowering and running, in the order that they are applied.
namespace opscope::exec {

/// Drops the steps that no output needs, and works out each step's captures.
void prune(Program& program);

/// A guess at the bytes of a value.
using SizeEstimate = std::function<std::int64_t(Slot)>;

/// Reorders each block. Readers of a value and of its views go before the node that destroys it, where they can.
void order_steps(Program& program, Schedule schedule, const SizeEstimate& bytes);

/// Decides where each step runs when there is a device, and adds the transfers. Both a run and a prediction use it.
void place(Program& program, const Model& model);

/// Numbers the steps, and says when values are freed and which may be overwritten. Without `gc`, only those that
/// the file itself destroys are.
void plan_lifetimes(Program& program, bool gc);

/// The input of its source node that this step destroys, if any.
Slot destroyed_input(const Program& program, const Step& step);

}  // namespace opscope::exec
