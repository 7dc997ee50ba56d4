#include "reports/info.h"

#include "cli/commands.h"
#include "cli/common.h"

namespace opscope {

Command info_command() {
    const auto action = [](const Arguments& arguments) {
        const Model model = load_graph(arguments, arguments.text("FILE"));
        print_result(wants_json(arguments) ? info_json(model) : info_text(model));
        return 0;
    };
    return Command{"info", "Show a graph's inputs, outputs and op counts", {file_argument(), format_option()}, action}
        .add(limit_options());
}

}  // namespace opscope
