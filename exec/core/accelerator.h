#pragma once

#include <functional>
#include <string>

#include "exec/core/backend.h"

namespace opscope::exec {

/// A device found an error after the kernel that caused it had returned.
class DeferredFailure : public Failure {
public:
    DeferredFailure(const std::string& cause, std::uint32_t failed_step) : Failure(cause), step(failed_step) {}

    std::uint32_t step;
};

/// A back end whose work is queued, and whose memory the host cannot read.
class Accelerator : public Backend {
public:
    /// "cuda" or "opencl".
    virtual std::string kind() const = 0;
    virtual std::string name() const = 0;

    /// Between contiguous tensors of one shape. A download waits for the queue.
    virtual void upload(const Tensor& target, const Tensor& source) = 0;
    virtual void download(const Tensor& target, const Tensor& source) = 0;
    /// Waits for the queue. Like a download, it may throw a DeferredFailure.
    virtual void finish() = 0;

    using TimeListener = std::function<void(std::uint32_t step, double seconds)>;
    /// While there is a listener, queued work is timed by the device's own events. It hears of it by finish().
    virtual void time_work(TimeListener listener) = 0;
    /// Charges the work queued since the last call to a step. False when there was none.
    virtual bool charge(std::uint32_t step) = 0;

    /// Spent so far on building kernels, or on loading them from the cache.
    virtual double compile_seconds() const = 0;

    /// The step that is queueing work, for a DeferredFailure.
    std::uint32_t current_step = 0;
};

}  // namespace opscope::exec
