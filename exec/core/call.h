#pragma once

#include <set>
#include <string>

#include "base/progress.h"
#include "exec/core/backend.h"
#include "exec/core/program.h"

namespace opscope::exec {

/// What a kernel may ask of the machine that runs it.
class Runtime {
public:
    explicit Runtime(const Progress& run_progress) : progress(run_progress) {}
    virtual ~Runtime() = default;

    /// Runs a body of `owner`, whose inputs have been set.
    virtual void run_body(const Step& owner, const Block& body) = 0;
    /// A copy in the other place.
    virtual Tensor transfer(const Tensor& tensor) = 0;
    /// For a kernel that runs a body many times. Throws Cancelled when the user has asked to stop.
    virtual void report_progress(std::int64_t done, std::int64_t total) = 0;

    const Progress& progress;
    Tensor* values = nullptr;  ///< by Slot::id
    Memory* host_memory = nullptr;
    std::uint64_t seed = 0;
    /// Whether something looks at results, so that memory which a graph leaves unset must be cleared.
    bool watched = false;
    /// What the user should know about the results.
    std::set<std::string> notes;
};

/// One run of one kernel: its inputs, its outputs, and the back end where it was placed.
class Call {
public:
    Call(Runtime& runtime, Backend& backend, const Step& step, std::uint64_t expiring)
        : runtime_(runtime), backend_(backend), step_(step), values_(runtime.values), expiring_(expiring) {}

    Runtime& runtime() const { return runtime_; }
    /// Throws Cancelled when the user has asked to stop, so any loop over primitives can be stopped.
    Backend& backend() const {
        throw_if_stopped();
        return backend_;
    }
    /// For a loop of the kernel's own whose length the size of its results does not bound.
    void throw_if_stopped() const { runtime_.progress.throw_if_stopped(); }
    /// Fails past the memory limit, for items that the kernel is about to hold on the host outside any tensor.
    void require_room(const Dims& counts, std::int64_t item_bytes) const {
        runtime_.host_memory->require_room(checked_size(counts) * item_bytes);
    }

    std::size_t inputs() const { return step_.inputs.size(); }
    std::size_t outputs() const { return step_.outputs.size(); }
    /// Whether an optional input is there.
    bool has(std::size_t input) const { return input < inputs() && step_.inputs[input]; }
    /// Fails for an input that was left out.
    const Tensor& in(std::size_t input) const {
        if (!has(input)) {
            fail("input {} is missing", input);
        }
        return values_[step_.inputs[input].id];
    }
    Tensor& out(std::size_t output = 0) const { return values_[step_.outputs[output].id]; }
    /// Allocates an output, row-major and uninitialised.
    Tensor& out(std::size_t output, DType dtype, const Dims& shape) const {
        out(output).allocate(backend_.memory(), dtype, shape);
        return out(output);
    }

    Tensor make(DType dtype, const Dims& shape) const { return {backend_.memory(), dtype, shape}; }
    /// Whether the kernel may write over the input: this is its last use, and nothing else views it.
    bool can_overwrite(std::size_t input) const {
        return input < 64 && (expiring_ >> input & 1U) != 0 && in(input).is_exclusive();
    }
    /// The input itself if it may be overwritten, else a copy.
    Tensor writable(std::size_t input) const { return can_overwrite(input) ? in(input) : copy_of(in(input)); }
    /// Row-major.
    Tensor copy_of(const Tensor& tensor) const;
    /// These copy only when they must.
    Tensor contiguous(const Tensor& tensor) const { return tensor.is_contiguous() ? tensor : copy_of(tensor); }
    Tensor reshaped(const Tensor& tensor, const Dims& shape) const;
    /// Broadcasts `source`, which has the target's type.
    void assign(const Tensor& target, const Tensor& source) const;
    void clear(const Tensor& target) const;

    const Block& body(std::size_t index = 0) const { return step_.bodies[index]; }
    Tensor& value(Slot slot) const { return values_[slot.id]; }
    /// Runs a body whose inputs have been set with value(). Its outputs stay until finish_body.
    void run_body(const Block& block) const { runtime_.run_body(step_, block); }
    void finish_body(const Block& block) const;

private:
    Runtime& runtime_;
    Backend& backend_;
    const Step& step_;
    Tensor* values_;
    std::uint64_t expiring_;
};

}  // namespace opscope::exec
