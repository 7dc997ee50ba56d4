#pragma once

#include <vector>

#include "app/config.h"
#include "cli/command.h"
#include "reports/report_formats.h"

namespace opscope {

/// --target, --config and their kin, for every command that shows findings.
std::vector<Option> check_options();
/// --fail-on, for those whose exit code tells of findings.
Option fail_on_option();

/// What the check_options say.
ConfigChoice config_choice(const Arguments& arguments);

/// For the commands that have --format with report_format_names, and --verbose.
ReportOptions report_options(const Arguments& arguments);

}  // namespace opscope
