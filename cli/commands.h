#pragma once

#include "cli/command.h"

// Each is defined in the file of its name.
namespace opscope {

Command view_command();
Command info_command();
Command print_command();
Command check_command();
Command render_command();
Command run_command();
Command report_command();
Command diff_command();
Command compare_command();
Command convert_command();
Command extract_command();
Command fix_command();
Command cache_command();
Command devices_command();
Command rules_command();
Command kernel_table_command();
Command completion_command();
Command manual_command();

/// In the order of the help.
std::vector<Command> all_commands();
/// Those with an action, a subcommand under its full name: "cache list".
std::vector<Command> runnable_commands();

}  // namespace opscope
