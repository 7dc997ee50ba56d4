#pragma once

#include <vector>

#include "cli/command.h"
#include "graph/model.h"
#include "graph/profile.h"

// What `run` and `report` share.
namespace opscope {

/// --format, --top and --trace.
std::vector<Option> profile_output_options();

/// Writes the trace if that is asked for, and prints the profile unless a file goes to standard output.
void show_profile(const Arguments& arguments, const Model& model, const Profile& profile);

}  // namespace opscope
