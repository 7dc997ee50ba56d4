#include "cli/command.h"

#include <algorithm>
#include <filesystem>
#include <list>

#include <CLI/CLI.hpp>

#include "app/version.h"
#include "base/error.h"
#include "base/file_ledger.h"
#include "base/output_file.h"
#include "base/text.h"

namespace opscope {
namespace {

std::optional<std::int64_t> parse_size(std::string_view text) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const auto number = parse_real(text.substr(0, digits));
    const std::string unit = to_lower(trim(text.substr(digits)));
    double scale = 1;
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
        if (number && *number * scale < 0x1p62 && (unit == prefix || unit == prefix + "b" || unit == prefix + "ib")) {
            return static_cast<std::int64_t>(*number * scale);
        }
        scale *= 1024;
    }
    return std::nullopt;
}

/// Empty when the value suits the option.
std::string problem_with(const Option& option, const std::string& value) {
    if (!option.choices.empty() && std::ranges::count(option.choices, value) == 0) {
        return opscope::quoted(value) + " is not one of " + join(option.choices, ", ");
    }
    if (option.kind == OptionKind::Integer && parse_integer(value).value_or(-1) < 0) {
        return opscope::quoted(value) + " is not a whole number of 0 or more";
    }
    if (option.kind == OptionKind::Real && !parse_real(value)) {
        return opscope::quoted(value) + " is not a number";
    }
    if (option.kind == OptionKind::Size && !parse_size(value)) {
        return opscope::quoted(value) + " is not a size such as 512M or 4G";
    }
    return "";
}

CLI::Option* declare(CLI::App& app, const Option& option) {
    const std::string help = option.description();
    if (option.kind == OptionKind::Flag) {
        return app.add_flag(option.names)->description(help);
    }
    CLI::Option* declared = app.add_option(option.names)->description(help)->required(option.required);
    if (option.kind == OptionKind::List) {
        declared->take_all();
        if (option.is_positional()) {
            declared->expected(1, -1)->allow_extra_args();
        }
    } else if (!option.is_positional()) {
        declared->take_last();
    }
    declared->type_name(option.choices.empty() ? option.value_name : join(option.choices, "|"));
    return declared->check([&option](const std::string& value) { return problem_with(option, value); });
}

struct Declared {
    const Command* command;
    CLI::App* app;
    std::vector<CLI::Option*> options;
};

void declare(CLI::App& parent, const std::vector<Command>& commands, std::list<Declared>& all) {
    parent.require_subcommand(1);
    for (const Command& command : commands) {
        Declared& declared = all.emplace_back(Declared{&command, parent.add_subcommand(command.name, command.summary)});
        for (const Option& option : command.options) {
            declared.options.push_back(declare(*declared.app, option));
        }
        if (!command.subcommands.empty()) {
            declare(*declared.app, command.subcommands, all);
        }
    }
}

/// Also claims the outputs, so that a clash shows as soon as an input is opened.
Arguments collect(const Declared& declared) {
    std::map<std::string, std::vector<std::string>> values;
    bool has_piped_output = false;
    for (std::size_t index = 0; index < declared.options.size(); ++index) {
        const Option& option = declared.command->options[index];
        std::vector<std::string> given = declared.options[index]->results();
        if (given.empty() && !option.default_value.empty()) {
            given = {option.default_value};
        }
        if (!given.empty() && option.kind == OptionKind::Size) {
            given = {std::to_string(parse_size(given.back()).value())};
        }
        if (!given.empty() && option.kind == OptionKind::Output) {
            claim_output(given.back(), option.key());
            has_piped_output |= is_standard_output(given.back());
        }
        values[option.key()] = std::move(given);
    }
    if (!has_piped_output) {
        claim_output("-", "standard output");
    }
    return {std::move(values), has_piped_output};
}

std::vector<std::string_view> flags_of(const Command& command) {
    std::vector<std::string_view> flags;
    for (const Option& option : command.options) {
        if (!option.is_positional()) {
            std::ranges::copy(split(option.names, ','), std::back_inserter(flags));
        }
    }
    return flags;
}

std::string_view flag_in(std::string_view word) {
    return word.substr(0, word.find('='));
}

/// `opscope`, `opscope FILE` and `opscope --profile P FILE` open the window.
bool implies_view(const std::vector<Command>& commands, const std::vector<std::string>& words) {
    if (words.empty() || words[0] == "-") {
        return true;
    }
    const std::string& first = words[0];
    if (first.starts_with('-')) {
        return std::ranges::count(flags_of(*std::ranges::find(commands, "view", &Command::name)), flag_in(first)) > 0;
    }
    std::vector<std::string_view> names;
    names.reserve(commands.size());
    for (const Command& command : commands) {
        names.push_back(command.name);
    }
    if (std::ranges::count(names, first) > 0) {
        return false;
    }
    if (std::error_code ignored;
        first.find_first_of("./") == std::string::npos && !std::filesystem::exists(first, ignored)) {
        throw InputError(opscope::quoted(first) + " is neither a command nor a file" + suggestion(first, names));
    }
    return true;
}

/// The parser's own message lists a misspelt flag and its value in reverse, or reports only what then is missing.
std::string complaint_about(const CLI::ParseError& error, const Declared& declared) {
    for (const std::string& word : declared.app->remaining()) {
        if (word.starts_with('-') && word != "-" && word != "--") {
            return declared.command->name + " has no flag " + opscope::quoted(flag_in(word)) +
                   suggestion(flag_in(word), flags_of(*declared.command));
        }
    }
    return printable(error.what());
}

}  // namespace

std::optional<std::int64_t> Arguments::integer(const std::string& key) const {
    return parse_integer(text(key));
}

std::optional<double> Arguments::real(const std::string& key) const {
    return parse_real(text(key));
}

int dispatch(const std::vector<Command>& commands, std::vector<std::string> words) {
    CLI::App app("Check, draw, profile and compare tensor computation graphs.\n`opscope FILE` shows the graph.\n",
                 "opscope");
    app.set_version_flag("--version", "opscope " + std::string(version()));
    app.get_formatter()->column_width(34);
    std::list<Declared> all;
    declare(app, commands, all);
    if (!words.empty() && words[0] == "help") {
        words.erase(words.begin());
        words.emplace_back("--help");
    } else if (implies_view(commands, words)) {
        words.insert(words.begin(), "view");
    }
    std::ranges::reverse(words);  // CLI11 takes words from the back
    const auto is_chosen = [](const Declared& declared) { return declared.app->parsed() && declared.command->action; };
    try {
        app.parse(words);
    } catch (const CLI::Success& shown) {
        return app.exit(shown);
    } catch (const CLI::ParseError& error) {
        const auto chosen = std::ranges::find_if(all, is_chosen);
        const std::vector<CLI::App*> outer = app.get_subcommands();
        const std::string complaint = chosen != all.end() ? complaint_about(error, *chosen) : printable(error.what());
        const std::string command = outer.empty() ? "" : outer[0]->get_name() + " ";
        throw InputError(complaint + "\nSee `opscope " + command + "--help`.");
    }
    const Declared& chosen = *std::ranges::find_if(all, is_chosen);
    return chosen.command->action(collect(chosen));
}

}  // namespace opscope
