#include "tests/support/paths.h"

namespace opscope::testing {

std::string source_path(std::string_view relative) {
    return SOURCE_DIR "/" + std::string(relative);
}

std::string data_path(std::string_view relative) {
    return source_path("tests/data/") + std::string(relative);
}

std::string program_path() {
    return PROGRAM_PATH;
}

}  // namespace opscope::testing
