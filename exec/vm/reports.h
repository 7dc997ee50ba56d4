#pragma once

#include "exec/lower/lowering.h"
#include "exec/run.h"
#include "exec/vm/recorder.h"

// The texts that explain why a graph could not be run.
namespace opscope::exec {

/// Lists every op that has no kernel.
NodeError refusal_report(const Model& model, const Lowered& lowered);

struct FailureContext {
    const Model& model;
    const Program& program;
    const Machine& machine;
    const Recorder& recorder;  ///< has noted the values that the machine still holds
    std::int64_t call = 1;
    bool verbose = false;
};

NodeError failure_report(const StepFailure& failure, const FailureContext& context);

/// "x", or "Dot22 (node 3)".
std::string slot_label(const Model& model, const Program& program, Slot slot);
/// "input", "shared", "constant" or "result".
std::string slot_kind(const Program& program, Slot slot);

}  // namespace opscope::exec
