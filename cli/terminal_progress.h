#pragma once

#include "base/progress.h"

namespace opscope {

/// Stops the work at Ctrl-C, and shows its stage on a terminal.
Progress terminal_progress();

/// For when that work is done: Ctrl-C ends the process again.
void stop_catching_interrupts();

}  // namespace opscope
