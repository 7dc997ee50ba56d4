#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Commands are described as data, which feeds the parser, the help, the man page and shell completion.
namespace opscope {

enum class OptionKind : std::uint8_t {
    Flag,
    Text,
    Integer,  ///< not negative
    Real,
    Size,    ///< bytes, as in 512M or 4GiB
    Output,  ///< a file to write, which no input and no other output may share
    List,    ///< an option that may be repeated, or a positional argument that takes the rest
};

struct Option {
    /// "-o,--output", or "FILE" for a positional argument. Values are looked up by the last name.
    std::string names;
    OptionKind kind = OptionKind::Text;
    std::string help;
    std::string value_name;  ///< in the help, such as "PATH"
    std::string default_value;
    std::vector<std::string> choices;
    bool required = false;

    std::string key() const { return names.substr(names.rfind(',') + 1); }
    std::string description() const {
        return help + (default_value.empty() ? "" : " (default: " + default_value + ")");
    }
    bool is_positional() const { return !names.starts_with('-'); }
};

/// What the user typed, with defaults filled in. Asking for an option that the command lacks is a bug, and throws.
class Arguments {
public:
    Arguments(std::map<std::string, std::vector<std::string>> values, bool has_piped_output)
        : values_(std::move(values)), has_piped_output_(has_piped_output) {}

    /// Whether a flag was given, or another option has a value.
    bool has(const std::string& key) const { return !list(key).empty(); }
    /// Empty when there is no value.
    std::string text(const std::string& key) const { return has(key) ? list(key).back() : std::string(); }
    /// For Integer and Size options.
    std::optional<std::int64_t> integer(const std::string& key) const;
    std::optional<double> real(const std::string& key) const;
    const std::vector<std::string>& list(const std::string& key) const { return values_.at(key); }
    /// Whether an Output option takes standard output, so that the command must print nothing else there.
    bool has_piped_output() const { return has_piped_output_; }

private:
    std::map<std::string, std::vector<std::string>> values_;
    bool has_piped_output_;
};

struct Command {
    std::string name;
    std::string summary;
    std::vector<Option> options;
    /// Returns the exit code, or throws InputError, RunError or Cancelled. Empty when there are subcommands.
    std::function<int(const Arguments&)> action;
    std::vector<Command> subcommands;

    Command& add(const std::vector<Option>& more) {
        options.insert(options.end(), more.begin(), more.end());
        return *this;
    }
};

/// Parses the words after the program's name and runs the command that they choose.
int dispatch(const std::vector<Command>& commands, std::vector<std::string> words);

}  // namespace opscope
