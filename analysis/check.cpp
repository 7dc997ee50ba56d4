#include "analysis/check.h"

namespace opscope {

std::vector<Finding> check(const Model& /*model*/, const CheckOptions& /*options*/) {
    return {};
}

}  // namespace opscope
