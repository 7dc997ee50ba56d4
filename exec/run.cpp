#include "exec/run.h"

namespace opscope {

RunResult run(const Model& /*model*/, const RunOptions& /*options*/) {
    throw RunError("this build has no kernels");
}

std::vector<ShapeRequest> missing_shapes(const Model& /*model*/, const RunOptions& /*options*/) {
    return {};
}

}  // namespace opscope
