#pragma once

#include <memory>

#include "exec/cpu/cpu_backend.h"
#include "exec/inputs/inputs.h"
#include "exec/vm/checks.h"
#include "exec/vm/recorder.h"

namespace opscope::exec {

/// A planned program with its inputs, called again and again as a framework's function is: shared variables
/// take their updates, and nothing else changes.
class Session {
public:
    /// `device` may be null.
    Session(const Model& model, const Program& program, const RunOptions& options, std::unique_ptr<Accelerator> device);

    /// Sets the constants, the inputs and the shared variables.
    void load(const InputSet& inputs);
    /// Puts the shared variables back as they were loaded.
    void restart();

    /// Runs the program with these hooks after the checks that the options ask for. Throws NodeError.
    void call(std::initializer_list<Hook*> hooks = {});
    /// The same, also keeping the outputs, and noting the values in recorder().
    std::vector<Array> first_call(Hook& hook);

    Machine& machine() { return machine_; }
    Backend& host() { return cpu_; }
    Accelerator* device() const { return device_.get(); }
    const std::vector<Memory*>& memories() const { return memories_; }
    const Recorder& recorder() const { return *recorder_; }
    const std::set<std::string>& notes() const { return machine_.notes; }
    int threads() const { return threads_; }
    std::int64_t compared_steps() const { return device_check_.compared(); }

private:
    Tensor materialize(Slot slot);
    std::vector<Array> copy_outputs();
    void start_call();
    void run_machine();
    void apply_updates();

    const Model& model_;
    const Program& program_;
    const RunOptions& options_;
    int threads_;
    Memory host_memory_;
    std::unique_ptr<Accelerator> device_;
    std::vector<Memory*> memories_;
    CpuBackend cpu_;
    Machine machine_;
    NanCheck nan_check_;
    DeviceCheck device_check_;
    std::unique_ptr<Recorder> recorder_;
    const InputSet* inputs_ = nullptr;
    std::vector<Tensor> arguments_;  ///< by the position of the input
    /// For each input, the position of the output that updates it, or kNone.
    std::vector<std::uint32_t> updates_;
    std::vector<Hook*> hooks_;
    std::int64_t calls_ = 0;
};

/// `run`, on a device that is already open, or on the CPU alone for null.
RunResult run_on(const Model& model, const RunOptions& options, std::unique_ptr<Accelerator> device);

/// The limit on a run's arrays.
std::int64_t memory_limit(const RunOptions& options);

}  // namespace opscope::exec
