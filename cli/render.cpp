#include "analysis/check.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/picture_options.h"
#include "cli/run_options.h"
#include "exec/predict.h"
#include "formats/load_profile.h"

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
    Overlay overlay{.profile = profile_of(arguments, *model)};
    const std::string target = arguments.text("--target");
    overlay.findings = check(*model, {target, overlay.profile.get(), {}, predict_fallbacks(*model, target)});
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
                     {"--profile", OptionKind::Text, "Show the times of a stored profile", "PATH"},
                     {.names = "--target",
                      .help = "Also mark the nodes that this back end has no kernel for",
                      .choices = {"cuda", "opencl", "onnxruntime-cuda"}}},
                    render};
    return command.add(picture_option_list()).add(run_option_list()).add(limit_options());
}

}  // namespace opscope
