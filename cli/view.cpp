#include "cli/commands.h"
#include "cli/common.h"
#include "gui/application.h"

namespace opscope {
namespace {

int view(const Arguments& arguments) {
    if (!arguments.has("FILE") && (arguments.has("--profile") || arguments.has("--compare-with"))) {
        throw InputError("--profile and --compare-with need a FILE");
    }
    if (arguments.has("--profile") && arguments.has("--compare-with")) {
        print_note("a comparison shows no times, so --profile is left out");
    }
    return run_window({arguments.text("FILE"), arguments.text("--profile"), arguments.text("--compare-with"),
                       std::string(version()), load_options(arguments)});
}

}  // namespace

Command view_command() {
    Option file = file_argument();
    file.required = false;
    Command command{"view",
                    "Open the window",
                    {file,
                     {"--profile", OptionKind::Text, "Show the times of a stored profile", "PATH"},
                     {"--compare-with", OptionKind::Text, "Show what changed since an older version", "OLD"}},
                    view};
    return command.add(limit_options());
}

}  // namespace opscope
