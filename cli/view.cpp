#include <filesystem>

#include "base/environment.h"
#include "base/output_file.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"

namespace opscope {
namespace {

/// The flags that were given, each with its value.
std::vector<std::string> flags_given(const Arguments& arguments, const std::vector<Option>& options) {
    std::vector<std::string> words;
    for (const Option& option : options) {
        if (!option.is_positional() && arguments.has(option.key())) {
            words.insert(words.end(), {option.key(), arguments.text(option.key())});
        }
    }
    return words;
}

[[noreturn]] void open_window(const Arguments& arguments, const std::string& program) {
    std::vector<std::string> words = flags_given(arguments, view_command().options);
    words.insert(words.begin(), program);
    if (arguments.has("FILE")) {
        words.insert(words.end(), {"--", arguments.text("FILE")});
    }
    become_process(words);
}

void write_page(const Arguments& arguments, const std::string& page) {
    std::vector<std::string> words = flags_given(arguments, limit_options());
    words.insert(words.end(), {"--output", page});
    if (arguments.has("--compare-with")) {
        words.insert(words.begin(), "diff");
        words.insert(words.end(), {"--fail-on", "never", "--", arguments.text("--compare-with")});
    } else {
        words.insert(words.begin(), "render");
        if (arguments.has("--profile")) {
            words.push_back("--profile=" + arguments.text("--profile"));
        }
        words.emplace_back("--");
    }
    words.push_back(arguments.text("FILE"));
    dispatch(all_commands(), words);
}

/// The page outlasts this process, since the browser reads it later.
void open_page(const Arguments& arguments) {
    if (!arguments.has("FILE")) {
        throw InputError("name a graph to open, as in `opscope model.onnx`. `opscope --help` lists the commands");
    }
    const std::string page = new_private_file("opscope-", ".html");
    try {
        write_page(arguments, page);
    } catch (...) {
        std::filesystem::remove(page);
        throw;
    }
    const std::optional<std::string> browser = environment_variable("BROWSER");
    const bool has_display = environment_variable("DISPLAY") || environment_variable("WAYLAND_DISPLAY");
    if (!browser && !has_display) {
        print_note("there is no display, so open this page in a browser elsewhere: " + printable(page));
        return;
    }
    print_note("opening " + printable(page) + " in the browser");
    become_process({browser ? browser->substr(0, browser->find(':')) : "xdg-open", page});
}

int view(const Arguments& arguments) {
    if (!arguments.has("FILE") && (arguments.has("--profile") || arguments.has("--compare-with"))) {
        throw InputError("--profile and --compare-with need a FILE");
    }
    if (arguments.has("--profile") && arguments.has("--compare-with")) {
        print_note("a comparison shows no times, so --profile is left out");
    }
    const std::string program = program_beside_this("opscope-window");
    if (std::error_code ignored; !arguments.has("--browser") && std::filesystem::exists(program, ignored)) {
        open_window(arguments, program);
    }
    open_page(arguments);
    return 0;
}

}  // namespace

Command view_command() {
    Option file = file_argument();
    file.required = false;
    Command command{"view",
                    "Open the window, or a page in the browser if the window is not installed",
                    {file,
                     {"--profile", OptionKind::Text, "Show the times of a stored profile", "PATH"},
                     {"--compare-with", OptionKind::Text, "Show what changed since an older version", "OLD"},
                     {"--browser", OptionKind::Flag, "Open the page even if the window is installed"}},
                    view};
    return command.add(limit_options());
}

}  // namespace opscope
