#include "base/terminal.h"
#include "cli/commands.h"

int main(int argc, char** argv) {
    return opscope::run_main([&] { return opscope::dispatch(opscope::all_commands(), {argv + 1, argv + argc}); });
}
