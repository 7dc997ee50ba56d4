#pragma once

#include "graph/agreement.h"
#include "graph/array.h"

namespace opscope::exec {

/// Compares element by element. The name is left to the caller.
OutputError output_error(const Array& reference, const Array& other);

}  // namespace opscope::exec
