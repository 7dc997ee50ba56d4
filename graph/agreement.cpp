#include "graph/agreement.h"

#include <algorithm>

namespace opscope {

double Agreement::error() const {
    return outputs.empty() ? 0 : std::ranges::max(outputs, {}, &OutputError::error).error;
}

}  // namespace opscope
