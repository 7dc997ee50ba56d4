#include "exec/core/failure.h"

namespace opscope::exec {

void throw_failure(fmt::string_view format, fmt::format_args arguments) {
    throw Failure(fmt::vformat(format, arguments));
}

}  // namespace opscope::exec
