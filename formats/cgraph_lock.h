#pragma once

#include <mutex>

namespace opscope {

/// Hold this around every use of cgraph, which keeps global state.
inline std::unique_lock<std::mutex> lock_cgraph() {
    static std::mutex mutex;
    return std::unique_lock(mutex);
}

}  // namespace opscope
