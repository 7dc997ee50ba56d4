#include "cli/commands.h"

namespace opscope {

std::vector<Command> all_commands() {
    return {
        view_command(), info_command(),   print_command(), check_command(),   render_command(),
        run_command(),  report_command(), diff_command(),  convert_command(), rules_command(),
    };
}

}  // namespace opscope
