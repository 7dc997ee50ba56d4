#pragma once

#include <vector>

#include "exec/core/call.h"

namespace opscope::exec {

/// As one axis where the strides allow, which makes reading by position cheap.
inline Tensor flattened(const Tensor& value) {
    const Tensor flat = value.reshaped({value.size()});
    return flat ? flat : value;
}

/// Runs a kernel without bodies again, on the host and on other values.
class Replay final : public Runtime {
public:
    Replay(const Program& program, Backend& host, const Progress& run_progress)
        : Runtime(run_progress), host_(host), tensors_(program.slots.size()) {
        values = tensors_.data();
        host_memory = &host.memory();
        watched = true;
    }

    Tensor& operator[](Slot slot) { return tensors_[slot.id]; }
    Backend& host() const { return host_; }

    /// The step's inputs must be set. They are not written.
    void run(const Step& step) {
        Call call(*this, host_, step, 0);
        step.kernel.run(call);
    }
    /// Frees the step's inputs and outputs.
    void forget(const Step& step) {
        for (const Slots* slots : {&step.inputs, &step.outputs}) {
            std::ranges::for_each(*slots, [&](Slot slot) { tensors_[slot.id].reset(); });
        }
    }

    void run_body(const Step& /*owner*/, const Block& /*body*/) override { fail("a replayed kernel has a body"); }
    Tensor transfer(const Tensor& tensor) override { return tensor; }
    void report_progress(std::int64_t /*done*/, std::int64_t /*total*/) override {}

private:
    Backend& host_;
    std::vector<Tensor> tensors_;
};

}  // namespace opscope::exec
