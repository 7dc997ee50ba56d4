// libFuzzer's entry points. `--target=NAME` chooses the parser; libFuzzer passes over flags with two dashes.
#include <cstdint>
#include <span>

#include "tests/support/fuzz_targets.h"

namespace {

std::string_view target;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
    for (const std::string_view word : std::span(*words, *count)) {
        target = word.starts_with("--target=") ? word.substr(9) : target;
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    opscope::testing::fuzz(target, {reinterpret_cast<const char*>(data), size});
    return 0;
}
