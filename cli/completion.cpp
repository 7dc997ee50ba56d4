#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"

namespace opscope {
namespace {

std::string names_of(const std::vector<Command>& commands) {
    return join(commands, " ", &Command::name);
}

/// Where nothing else fits, the shell falls back to file names.
std::string bash_script() {
    std::string values;
    std::string flags;
    std::string words = fmt::format("        1:*) words=\"{}\" ;;\n", names_of(all_commands()));
    for (const Command& command : all_commands()) {
        words += command.subcommands.empty()
                     ? ""
                     : fmt::format("        2:{}:*) words=\"{}\" ;;\n", command.name, names_of(command.subcommands));
    }
    for (const Command& command : runnable_commands()) {
        const std::string pattern = replace_all(command.name, " ", ":");
        std::string all = "--help";
        for (const Option& option : command.options) {
            all += option.is_positional() ? "" : " " + option.key();
            if (!option.choices.empty()) {
                values += fmt::format("        *:{}:*:{}=*) words=\"{}\" ;;\n", pattern,
                                      option.is_positional() ? command.name : option.key(), join(option.choices, " "));
            }
        }
        flags += fmt::format("        *:{}:*=-*) words=\"{}\" ;;\n", pattern, all);
    }
    return fmt::format(R"(_opscope() {{
    local current=${{COMP_WORDS[COMP_CWORD]}} words=
    case "$COMP_CWORD:${{COMP_WORDS[1]}}:${{COMP_WORDS[2]}}::${{COMP_WORDS[COMP_CWORD - 1]}}=$current" in
{}{}{}    esac
    COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _opscope opscope
)",
                       flags, values, words);
}

/// The words that tell fish what follows a flag.
std::string fish_value(const Option& option) {
    if (option.kind == OptionKind::Flag) {
        return "";
    }
    return option.choices.empty() ? " -r" : " -x -a '" + join(option.choices, " ") + "'";
}

std::string fish_script() {
    const auto in_quotes = [](const std::string& text) {
        return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
    };
    std::string text;
    for (const Command& command : all_commands()) {
        text += fmt::format("complete -c opscope -n __fish_use_subcommand -a {} -d {}\n", command.name,
                            in_quotes(command.summary));
        if (!command.subcommands.empty()) {
            text += fmt::format("complete -c opscope -n '__fish_seen_subcommand_from {}' -f -a '{}'\n", command.name,
                                names_of(command.subcommands));
        }
    }
    for (const Command& command : runnable_commands()) {
        for (const Option& option : command.options) {
            if (!option.is_positional()) {
                text += fmt::format("complete -c opscope -n '__fish_seen_subcommand_from {}' -l {}{} -d {}\n",
                                    split(command.name, ' ').back(), option.key().substr(2), fish_value(option),
                                    in_quotes(option.help));
            }
        }
    }
    return text;
}

}  // namespace

Command completion_command() {
    return {"completion",
            "Print the script that completes these commands in a shell",
            {{.names = "SHELL",
              .help = "In zsh, load bashcompinit and use the script for bash",
              .choices = {"bash", "fish"},
              .required = true}},
            [](const Arguments& arguments) {
                print_result(arguments.text("SHELL") == "bash" ? bash_script() : fish_script());
                return 0;
            }};
}

}  // namespace opscope
