#pragma once

#include <string>
#include <string_view>

#include "cli/command.h"
#include "formats/load.h"

// What most commands share.
namespace opscope {

std::string_view version();

/// The positional FILE.
Option file_argument();
/// --format, whose first choice is the default.
Option format_option(std::vector<std::string> choices = {"text", "json"});
bool wants_json(const Arguments& arguments);
/// The flags that raise the limits on a file. A command that calls load_graph must have them.
std::vector<Option> limit_options();

LoadOptions load_options(const Arguments& arguments);
/// Loads the graph, and tells the user its notes.
Model load_graph(const Arguments& arguments, const std::string& path);

void print_notes(const Model& model);

/// The profile in the file that `flag` names; without the flag, the one that the graph carries, or null.
std::shared_ptr<const Profile> stored_profile(const Arguments& arguments, const std::string& flag, const Model& model);

/// A result, to standard output. Throws InputError when it cannot be written.
void print_result(std::string_view text);
/// "opscope: note: ...", to standard error.
void print_note(std::string_view text);
/// "opscope: error: ...", to standard error.
void print_error(const char* text);

/// Whether standard output is a terminal that wants colour.
bool use_colour();

}  // namespace opscope
