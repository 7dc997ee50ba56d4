#pragma once

#include <vector>

#include "analysis/cost.h"
#include "cli/command.h"
#include "exec/compare.h"

// What the commands that run a graph share.
namespace opscope {

/// --inputs, --shape, --device and the like. A command that has them must also have limit_options().
std::vector<Option> run_options();

/// What --inputs and --shape say, for a command that counts costs without a run.
GivenSizes sizes_from_flags(const Arguments& arguments, const Model& model);

/// What those flags say, but for --inputs.
RunOptions run_options_from(const Arguments& arguments);

Option tolerance_option();
/// What the flags of a run and --tolerance say, with the arrays of --inputs for this graph.
CompareOptions compare_options_from(const Arguments& arguments, const Model& model);

/// Runs the graph on --inputs, and tells the user the profile's notes.
RunResult run_graph(const Arguments& arguments, const Model& model, const RunOptions& options);

}  // namespace opscope
