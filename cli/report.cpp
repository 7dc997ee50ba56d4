#include <algorithm>

#include "app/profiling.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/profile_output.h"

namespace opscope {
namespace {

int report(const Arguments& arguments) {
    const Model model = load_graph(arguments, arguments.text("FILE"));
    const auto profile = stored_profile(model, arguments.text("--profile"));
    if (!profile) {
        throw InputError(printable(model.file) +
                         ": it carries no profile. Give one with --profile, or measure one with `opscope run`");
    }
    std::ranges::for_each(profile->notes, print_note);
    show_profile(arguments, model, *profile);
    return 0;
}

}  // namespace

Command report_command() {
    Command command{
        "report",
        "Show a stored profile, or the one that the file carries",
        {file_argument(),
         {"--profile", OptionKind::Text, "A profile from `opscope run`, ONNX Runtime or torch.profiler", "PATH"}},
        report};
    return command.add(profile_output_options()).add(limit_options());
}

}  // namespace opscope
