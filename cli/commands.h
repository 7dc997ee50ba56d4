#pragma once

#include "cli/command.h"

// Each is defined in the file of its name.
namespace opscope {

/// In the order of the help.
std::vector<Command> all_commands();

}  // namespace opscope
