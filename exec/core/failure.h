#pragma once

#include <fmt/core.h>

#include "base/error.h"

namespace opscope::exec {

/// A kernel cannot compute its result, or a converter cannot lower its node. The message is the cause alone:
/// whoever catches it knows the node.
class Failure : public RunError {
public:
    using RunError::RunError;
};

[[noreturn]] void throw_failure(fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw_failure(format, fmt::make_format_args(arguments...));
}

}  // namespace opscope::exec
