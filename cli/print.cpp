#include "cli/commands.h"
#include "cli/common.h"
#include "reports/tree.h"

namespace opscope {
namespace {

int print_graph(const Arguments& arguments) {
    const Model model = load_graph(arguments, arguments.text("FILE"));
    std::optional<NodeRef> node;
    if (arguments.has("--node")) {
        node = require_node(model, arguments.text("--node"));
    }
    if (wants_json(arguments)) {
        print_result(graph_json(model, node ? &*node : nullptr));
    } else {
        const TreeOptions options{.depth = arguments.integer("--levels").value_or(-1)};
        print_result(node ? node_tree(*node, options) : graph_tree(model, options));
    }
    return 0;
}

}  // namespace

Command print_command() {
    return Command{"print",
                   "Print the graph, or what feeds one node, as indented text",
                   {file_argument(),
                    {"--node", OptionKind::Text, "Only what feeds this node, given by id or name", "ID"},
                    {"--levels", OptionKind::Integer, "Levels of inputs to show in the text (default: all)", "N"},
                    format_option()},
                   print_graph}
        .add(limit_options());
}

}  // namespace opscope
