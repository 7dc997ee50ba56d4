#include "reports/info.h"

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/run_options.h"
#include "exec/unrunnable.h"
#include "reports/findings_json.h"
#include "reports/node_facts.h"

namespace opscope {
namespace {

std::string unrunnable_listing(const Model& model, bool as_json) {
    Json nodes = Json::array();
    std::string text;
    for (const NodeIndex index : find_unrunnable_nodes(model)) {
        nodes.push_back(node_json(model, {index}));
        text += node_title(model, {index}) + "\n";
    }
    if (as_json) {
        return json_text({{"schema", 1}, {"file", model.file}, {"unrunnable", std::move(nodes)}});
    }
    return text.empty() ? "opscope can run every node.\n" : text;
}

}  // namespace

Command info_command() {
    const auto action = [](const Arguments& arguments) {
        const Model model = load_graph(arguments, arguments.text("FILE"));
        if (arguments.has("--unrunnable")) {
            print_result(unrunnable_listing(model, wants_json(arguments)));
            return 0;
        }
        const GivenSizes sizes = sizes_from_flags(arguments, model);
        const auto rows = static_cast<std::size_t>(arguments.integer("--top").value_or(0));
        print_result(wants_json(arguments) ? info_json(model, sizes) : info_text(model, sizes, rows));
        return 0;
    };
    return Command{
        "info",
        "Show a graph's size, inputs and outputs, and its weights and multiply-adds by scope",
        {file_argument(),
         {"--inputs", OptionKind::List, "Take the sizes of these arrays, given as for `run`", "PATH"},
         {"--shape", OptionKind::List, "The shape of an input or the size of an axis: x=64,20 or batch=8",
          "NAME=SIZES"},
         {"--top", OptionKind::Integer, "Rows in the tree; 0 shows all scopes, inputs and outputs", "N", "20"},
         {"--unrunnable", OptionKind::Flag, "List only the nodes that `run` would refuse"},
         format_option()},
        action}
        .add(limit_options());
}

}  // namespace opscope
