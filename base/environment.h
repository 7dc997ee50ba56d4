#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace opscope {

/// Absent if the variable is not set, or is empty.
inline std::optional<std::string> environment_variable(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0') {
        return std::nullopt;
    }
    return value;
}

}  // namespace opscope
