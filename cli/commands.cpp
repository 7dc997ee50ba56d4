#include "cli/commands.h"

namespace opscope {

std::vector<Command> all_commands() {
    return {
        view_command(),         info_command(),       print_command(),  check_command(),   render_command(),
        run_command(),          report_command(),     diff_command(),   compare_command(), convert_command(),
        extract_command(),      fix_command(),        cache_command(),  devices_command(), rules_command(),
        kernel_table_command(), completion_command(), manual_command(),
    };
}

std::vector<Command> runnable_commands() {
    std::vector<Command> runnable;
    for (const Command& command : all_commands()) {
        if (command.action) {
            runnable.push_back(command);
        }
        for (const Command& subcommand : command.subcommands) {
            runnable.emplace_back(subcommand).name = command.name + " " + subcommand.name;
        }
    }
    return runnable;
}

}  // namespace opscope
