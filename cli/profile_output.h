#pragma once

#include <functional>
#include <string>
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
/// The same, but prints what `report` gives for the rows of --top.
void show_profile(const Arguments& arguments, const Model& model, const Profile& profile,
                  const std::function<std::string(std::size_t)>& report);

}  // namespace opscope
