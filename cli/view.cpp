#include <filesystem>

#include "base/process.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"

namespace opscope {
namespace {

int view(const Arguments& arguments) {
    if (!arguments.has("FILE") && (arguments.has("--profile") || arguments.has("--compare-with"))) {
        throw InputError("--profile and --compare-with need a FILE");
    }
    if (arguments.has("--profile") && arguments.has("--compare-with")) {
        print_note("a comparison shows no times, so --profile is left out");
    }
    const std::string program = program_beside_this("opscope-window");
    if (std::error_code ignored; !std::filesystem::exists(program, ignored)) {
        throw InputError(printable(program) +
                         ": the window's program is missing; build or install it beside opscope. "
                         "`opscope render` draws a graph without it");
    }
    std::vector<std::string> words{program};
    for (const Option& option : view_command().options) {
        if (!option.is_positional() && arguments.has(option.key())) {
            words.insert(words.end(), {option.key(), arguments.text(option.key())});
        }
    }
    if (arguments.has("FILE")) {
        words.insert(words.end(), {"--", arguments.text("FILE")});
    }
    become_process(words);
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
