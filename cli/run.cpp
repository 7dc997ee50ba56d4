#include "base/output_file.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/profile_output.h"
#include "cli/run_options.h"
#include "formats/npz.h"
#include "reports/profile.h"

namespace opscope {
namespace {

int run_file(const Arguments& arguments) {
    const Model model = load_graph(arguments, arguments.text("FILE"));
    const RunResult result = run_graph(arguments, model);
    if (arguments.has("--outputs")) {
        std::vector<NamedArray> arrays;
        for (const Array& output : result.outputs) {
            arrays.push_back({"arr_" + std::to_string(arrays.size()), output});
        }
        write_npz(arguments.text("--outputs"), arrays);
    }
    if (arguments.has("--profile")) {
        write_file(arguments.text("--profile"), profile_report_json(model, result.profile));
    }
    show_profile(arguments, model, result.profile);
    return 0;
}

}  // namespace

Command run_command() {
    Command command{
        "run",
        "Run the graph, and show where the time and the memory went",
        {file_argument(),
         {"--outputs", OptionKind::Output, "Store the first call's results, then its updates, as an .npz", "PATH"},
         {"--profile", OptionKind::Output, "Store the profile as JSON", "PATH"}},
        run_file};
    return command.add(run_options()).add(profile_output_options()).add(limit_options());
}

}  // namespace opscope
