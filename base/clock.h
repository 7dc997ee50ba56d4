#pragma once

#include <chrono>

namespace opscope::exec {

/// Seconds on a steady clock.
inline double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace opscope::exec
