#include "cli/check_settings.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/picture_options.h"
#include "cli/run_options.h"
#include "formats/load_profile.h"
#include "gui/configured_check.h"

namespace opscope {
namespace {

std::shared_ptr<const Profile> profile_of(const Arguments& arguments, const Model& model) {
    if (arguments.has("--run")) {
        return std::make_shared<const Profile>(run_graph(arguments, model).profile);
    }
    if (arguments.has("--profile")) {
        return std::make_shared<const Profile>(load_profile(arguments.text("--profile"), model));
    }
    return model.recorded_profile;
}

int render(const Arguments& arguments) {
    const std::string output = arguments.text("--output");
    check_picture_options(arguments, output);
    if (arguments.has("--run") && arguments.has("--profile")) {
        throw InputError("give either --run or --profile, not both");
    }
    const auto model = std::make_shared<const Model>(load_graph(arguments, arguments.text("FILE")));
    const Config config = settings_for(arguments, *model);
    Overlay overlay{.profile = profile_of(arguments, *model)};
    overlay.findings = configured_check(config, *model, overlay.profile.get()).findings;
    write_picture(arguments, output, model, std::move(overlay));
    return 0;
}

}  // namespace

Command render_command() {
    Command command{"render",
                    "Draw the graph, with its findings and times",
                    {file_argument(),
                     {.names = "-o,--output",
                      .help = "The picture: a .png, .svg, .pdf or .dot file; - writes DOT to standard output",
                      .value_name = "PATH",
                      .required = true},
                     {"--run", OptionKind::Flag, "Run the graph, and show where the time went"},
                     {"--profile", OptionKind::Text, "Show the times of a stored profile", "PATH"}},
                    render};
    return command.add(check_options()).add(picture_option_list()).add(run_option_list()).add(limit_options());
}

}  // namespace opscope
