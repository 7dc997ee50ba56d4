#pragma once

#include <string>
#include <string_view>

namespace opscope::testing {

/// The absolute path of a file in the source tree, such as "resources/examples/mlp.yaml".
std::string source_path(std::string_view relative);

/// The absolute path of a file in tests/data.
std::string data_path(std::string_view relative);

/// The absolute path of the built `opscope`.
std::string program_path();

}  // namespace opscope::testing
