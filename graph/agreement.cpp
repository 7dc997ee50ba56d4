#include "graph/agreement.h"

#include <algorithm>

#include <fmt/core.h>

namespace opscope {

std::string error_text(double error) {
    return fmt::format("{:.2g}", error);
}

double Agreement::error() const {
    return outputs.empty() ? 0 : std::ranges::max(outputs, {}, &OutputError::error).error;
}

}  // namespace opscope
