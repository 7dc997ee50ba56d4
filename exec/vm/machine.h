#pragma once

#include <span>
#include <vector>

#include "base/progress.h"
#include "exec/core/accelerator.h"
#include "exec/core/call.h"

namespace opscope::exec {

/// Sees a call go by. A hook may throw a Failure, which counts as the step's.
class Hook {
public:
    virtual ~Hook() = default;
    virtual void before(const Step& /*step*/) {}
    /// The step's inputs have not been freed yet.
    virtual void after(const Step& /*step*/) {}
    virtual void freed(Slot /*slot*/) {}
    /// Around each run of a body, when its inputs and then its outputs are set. Only in a call that is `watched`.
    virtual void entered(const Block& /*body*/) {}
    virtual void left(const Block& /*body*/) {}
};

/// Thrown by Machine::call. The machine keeps its values, for the report, until the next call.
class StepFailure : public RunError {
public:
    StepFailure(const std::string& cause, const Step& failed) : RunError(cause), step(&failed) {}

    const Step* step;
};

/// Runs a planned Program: straight through a block, or on demand where a block has conditionals.
class Machine final : public Runtime {
public:
    /// `device` is null for a run on the CPU. Without `gc`, a lazy block frees nothing early.
    Machine(const Program& program, Backend& host, Accelerator* device, const Progress& run_progress, bool gc);

    /// Sets a value that lasts, such as a constant, or an input for the next call.
    Tensor& operator[](Slot slot) { return values_[slot.id]; }
    const Tensor& operator[](Slot slot) const { return values_[slot.id]; }

    /// Consumes the inputs that were set, and leaves the outputs until clear(). The hooks' `before` are called
    /// in order, and their `after` in reverse.
    void call(std::span<Hook* const> hooks = {});
    /// Frees all but the constants.
    void clear();

    void run_body(const Step& owner, const Block& body) override;
    Tensor transfer(const Tensor& tensor) override;
    void report_progress(std::int64_t done, std::int64_t total) override;

    /// Whether kernels may overwrite inputs that nothing else needs. Hooks that read inputs afterwards turn it off.
    bool in_place = true;

private:
    class Demand;

    void run_block(const Block& block);
    void run_step(const Step& step, std::uint64_t expiring);
    void release(Slot slot);

    const Program& program_;
    Backend& host_;
    Accelerator* device_;
    bool gc_;
    std::vector<Tensor> values_;
    std::span<Hook* const> hooks_;
    const Step* current_ = nullptr;
    bool interrupted_ = false;  ///< the last call did not reach its end

    // For lazy blocks, by slot and by step.
    std::vector<const Step*> producers_;
    std::vector<std::uint32_t> readers_left_;
    std::vector<bool> settled_;
    std::vector<const Step*> pending_;
    std::vector<const Step*> unwanted_;
};

}  // namespace opscope::exec
