#include <array>

#include <fmt/core.h>

#include "app/version.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"

namespace opscope {
namespace {

constexpr std::string_view kIntroduction =
    "A file's format is told from its content, any input may be gzipped, and - is standard input. Results go to "
    "standard output, and messages and progress to standard error. Only the window needs a display. A node id is 7 at "
    "the top level, 7/2 inside the inner graph of node 7, and so on down; the same file always gives the same ids.";

constexpr std::string_view kOutputs =
    "No output replaces an input. Before it starts its work, a command refuses to write to a file that it reads, under "
    "any name or link, or to write two outputs to one file. External data, a YAML graph's .npz, profiles, baselines "
    "and "
    "settings are inputs too. convert --with-data replaces OUT.npz only if it wrote that file for OUT.yaml. An output "
    "named - or /dev/stdout takes the place of the usual report, and is appended where the shell says >>.";

constexpr std::array<std::pair<int, std::string_view>, 5> kExitCodes{{
    {0, "Done, and no finding at or above --fail-on"},
    {1, "Such findings; for diff, such findings that are new"},
    {2, "Bad usage or unreadable input"},
    {3, "The graph could not be run: a node failed, an op has no kernel, or the device is absent"},
    {130, "Stopped by Ctrl-C"},
}};

std::string spelling(const Option& option) {
    const std::string value = option.choices.empty() ? option.value_name : join(option.choices, "|");
    if (option.is_positional()) {
        std::string name = option.choices.empty() ? option.names : value;
        if (option.kind == OptionKind::List) {
            name += "...";
        }
        return option.required ? name : "[" + name + "]";
    }
    return replace_all(option.names, ",", ", ") + (value.empty() ? "" : " " + value);
}

std::string roff(std::string_view text) {
    return "\\&" + replace_all(replace_all(text, "\\", "\\e"), "-", "\\-");
}

std::string man_page() {
    std::string text = fmt::format(
        ".TH OPSCOPE 1 \"\" \"opscope {}\"\n.SH NAME\nopscope \\- check, draw, profile and compare tensor computation "
        "graphs\n"
        ".SH SYNOPSIS\n.B opscope\n[\\fICOMMAND\\fR] [\\fIFILE\\fR] [\\fIOPTION\\fR...]\n"
        ".SH DESCRIPTION\n{}\n.PP\n{}\n.SH COMMANDS\n",
        version(), roff(kIntroduction), roff(kOutputs));
    for (const Command& command : runnable_commands()) {
        text += fmt::format(".SS {}\n{}.\n", command.name, roff(command.summary));
        for (const Option& option : command.options) {
            text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(spelling(option)), roff(option.description()));
        }
    }
    text += ".SH EXIT STATUS\n";
    for (const auto& [code, meaning] : kExitCodes) {
        text += fmt::format(".TP\n.B {}\n{}.\n", code, roff(meaning));
    }
    return text +
           ".SH FILES\n.TP\n.I .opscope.yaml\nA project's settings, found upward from the graph.\n"
           ".SH SEE ALSO\nThe manual and the example graphs, in share/doc/opscope and share/opscope.\n";
}

std::string markdown_page() {
    std::string text = fmt::format(
        "# Commands\n\n<!-- Written by `opscope manual --format markdown`. -->\n\n{}\n\n{}\n\n"
        "[JSON](json.md) describes `--format json`.\n\n| Exit code | Meaning |\n|---|---|\n",
        kIntroduction, kOutputs);
    for (const auto& [code, meaning] : kExitCodes) {
        text += fmt::format("| {} | {} |\n", code, meaning);
    }
    const auto table = [](const std::vector<Option>& options) {
        const auto row = [](const Option& option) {
            return fmt::format("| `{}` | {} |\n", replace_all(spelling(option), "|", "\\|"),
                               replace_all(option.description(), "|", "\\|"));
        };
        return options.empty() ? "" : "\n| Argument | Meaning |\n|---|---|\n" + join(options, "", row);
    };
    for (Command& command : runnable_commands()) {
        for (const Option& limit : limit_options()) {
            std::erase_if(command.options, [&](const Option& option) { return option.names == limit.names; });
        }
        text += fmt::format("\n## {}\n\n{}.\n{}", command.name, command.summary, table(command.options));
    }
    return text + "\n## Every command that reads a graph\n\n[Limits](limits.md) explains these.\n" +
           table(limit_options());
}

}  // namespace

Command manual_command() {
    return {"manual",
            "Print the reference of these commands",
            {format_option({"man", "markdown"})},
            [](const Arguments& arguments) {
                print_result(arguments.text("--format") == "man" ? man_page() : markdown_page());
                return 0;
            }};
}

}  // namespace opscope
