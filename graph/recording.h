#pragma once

#include <memory>
#include <vector>

#include "graph/array.h"

namespace opscope {

/// One call of a node in Python. It stands in for a kernel that opscope lacks, on the same inputs only.
struct Recording {
    /// One for each of the node's. Null for a value that is no array, such as a sparse matrix.
    std::vector<std::shared_ptr<const Array>> inputs;
    std::vector<std::shared_ptr<const Array>> outputs;
    double seconds = 0;
};

}  // namespace opscope
