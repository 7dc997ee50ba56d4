#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Other programs. `words` are the program, which is looked for on the PATH, and then its arguments.
namespace opscope {

struct ProcessResult {
    static constexpr int kNotStarted = 127;

    int exit_code = 0;  ///< -1 after a signal
    std::string output;
    std::string errors;
};

/// Runs a program to its end. `while_waiting` is called every few milliseconds, and may throw to kill it.
/// The program never outlives this one. Throws InputError.
ProcessResult run_process(const std::vector<std::string>& words, std::string_view input = {},
                          const std::function<void()>& while_waiting = {});

/// Turns this process into the program. Throws InputError if it cannot be started.
[[noreturn]] void become_process(const std::vector<std::string>& words);

/// The path that a program has if it lies in the folder of the running one.
std::string program_beside_this(const std::string& name);

}  // namespace opscope
