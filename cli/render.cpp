#include "app/checker.h"
#include "app/profiling.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/picture_options.h"
#include "cli/run_options.h"
#include "diagram/view.h"

namespace opscope {
namespace {

std::shared_ptr<const Profile> profile_for_picture(const Arguments& arguments, const Model& model) {
    RunOptions options = run_options_from(arguments);
    options.ranges = arguments.text("--color") == color_by_name(ColorBy::Range);
    return std::make_shared<const Profile>(run_graph(arguments, model, options).profile);
}

int render(const Arguments& arguments) {
    const std::string output = arguments.text("--output");
    validate_picture_options(arguments, output);
    if (arguments.has("--run") && arguments.has("--profile")) {
        throw InputError("give either --run or --profile, not both");
    }
    if (!arguments.has("--run") &&
        (arguments.has("--inputs") || arguments.has("--shape") || arguments.text("--device") != "cpu")) {
        print_note("--inputs, --shape and --device have no effect without --run");
    }
    const auto model = std::make_shared<const Model>(load_graph(arguments, arguments.text("FILE")));
    const Checker checker(config_for(*model, config_choice(arguments)));
    const auto profile = arguments.has("--run") ? profile_for_picture(arguments, *model)
                                                : stored_profile(*model, arguments.text("--profile"));
    write_picture(
        arguments, output,
        std::make_shared<const Subject>(model, checker.overlay(*model, profile), picture_style(arguments, output)));
    return 0;
}

}  // namespace

Command render_command() {
    Command command{"render",
                    "Draw the graph, with its findings and times",
                    {file_argument(),
                     {.names = "-o,--output",
                      .kind = OptionKind::Output,
                      .help = "The picture: a .png, .svg, .pdf, .html or .dot file; - writes DOT to standard output",
                      .value_name = "PATH",
                      .required = true},
                     {"--run", OptionKind::Flag, "Run the graph, and show where the time went"},
                     {"--profile", OptionKind::Text, "Show the times of a stored profile", "PATH"}},
                    render};
    return command.add(check_options()).add(picture_options()).add(run_options()).add(limit_options());
}

}  // namespace opscope
