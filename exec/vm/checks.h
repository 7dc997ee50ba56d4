#pragma once

#include "exec/vm/machine.h"
#include "exec/vm/replay.h"

// Hooks that look at each result. Both need Machine::in_place to be off.
namespace opscope::exec {

/// Fails at the first node that computes a NaN or an infinity.
class NanCheck final : public Hook {
public:
    NanCheck(const Program& program, Machine& machine) : program_(program), machine_(machine) {}
    void after(const Step& step) override;

private:
    const Program& program_;
    Machine& machine_;
};

/// Runs each step of the device again on the CPU, with the same inputs, and fails when the results differ.
class DeviceCheck final : public Hook {
public:
    DeviceCheck(const Program& program, Machine& machine, Backend& host)
        : machine_(machine), replay_(program, host, machine.progress) {}
    void after(const Step& step) override;

    std::int64_t compared() const { return compared_; }

private:
    Machine& machine_;
    Replay replay_;
    std::int64_t compared_ = 0;
};

}  // namespace opscope::exec
