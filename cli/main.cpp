#include <csignal>
#include <new>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/common.h"

namespace {

int fail(const char* message, int exit_code) {
    opscope::print_error(message);
    return exit_code;
}

}  // namespace

int main(int argc, char** argv) {
    std::signal(SIGXFSZ, SIG_IGN);  // a write past the limit on file size then fails as one on a full disk does
    try {
        return opscope::dispatch(opscope::all_commands(), {argv + 1, argv + argc});
    } catch (const opscope::Cancelled&) {
        return fail("interrupted", 130);
    } catch (const opscope::RunError& error) {
        return fail(error.what(), 3);
    } catch (const std::bad_alloc&) {
        return fail("out of memory", 2);
    } catch (const std::exception& error) {
        return fail(error.what(), 2);
    }
}
