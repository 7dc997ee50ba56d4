#pragma once

#include <vector>

#include "app/config.h"
#include "cli/command.h"

namespace opscope {

/// --target, --config and their kin, for every command that shows findings.
std::vector<Option> check_options();
/// --fail-on, for those whose exit code tells of findings.
Option fail_on_option();

/// The project's .opscope.yaml for one graph, with the check_options laid over it.
Config settings_for(const Arguments& arguments, const Model& model);

/// Whether any finding is at or above --fail-on.
bool fails(const Arguments& arguments, const Config& config, const std::vector<Finding>& findings);

}  // namespace opscope
