#pragma once

#include <functional>
#include <string_view>

#include "base/progress.h"

// How a program speaks to the person who started it.
namespace opscope {

/// A result, to standard output. Throws InputError when it cannot be written.
void print_result(std::string_view text);
/// "opscope: note: ...", to standard error.
void print_note(std::string_view text);
/// "opscope: error: ...", to standard error.
void print_error(std::string_view text);

/// Whether standard output is a terminal that wants colour.
bool use_colour();

/// Stops the work at Ctrl-C, and shows its stage on a terminal.
Progress terminal_progress();
/// For when that work is done: Ctrl-C ends the process again.
void stop_catching_interrupts();

/// Runs the whole of a program. An exception becomes a message, and the exit code of its kind.
int run_main(const std::function<int()>& body);

}  // namespace opscope
