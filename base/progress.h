#pragma once

#include <atomic>
#include <functional>
#include <string_view>

#include "base/error.h"

namespace opscope {

/// How long work tells of its progress and learns that it should stop. The default does neither.
struct Progress {
    const std::atomic<bool>* stop = nullptr;
    /// Called on the working thread. `fraction` is in [0, 1], or negative when the end is not known.
    std::function<void(std::string_view stage, double fraction)> listener;

    void throw_if_stopped() const {
        if (stop != nullptr && stop->load(std::memory_order_relaxed)) {
            throw Cancelled();
        }
    }

    void report(std::string_view stage, double fraction = -1) const {
        throw_if_stopped();
        if (listener) {
            listener(stage, fraction);
        }
    }
};

}  // namespace opscope
