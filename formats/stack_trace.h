#pragma once

#include <string_view>

#include "graph/trace.h"

namespace opscope {

/// Reads a Python traceback (`File "m.py", line 3, in f`) or a TorchScript one (`m.py(3): f`). Other text gives none.
Trace parse_stack_trace(std::string_view text);

}  // namespace opscope
