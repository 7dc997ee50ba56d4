#pragma once

#include <string>

#include "base/terminal.h"
#include "cli/command.h"
#include "formats/load.h"

// What most commands share.
namespace opscope {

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
/// For a pickle that holds no graph.
void print_passed_over(const std::string& path);

}  // namespace opscope
