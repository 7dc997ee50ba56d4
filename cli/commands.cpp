#include "cli/commands.h"

namespace opscope {

std::vector<Command> all_commands() {
    return {};
}

}  // namespace opscope
