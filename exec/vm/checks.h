#pragma once

#include "exec/vm/machine.h"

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
        : machine_(machine), host_(host), copies_(program.slots.size()) {}
    void after(const Step& step) override;

    std::int64_t compared() const { return compared_; }

private:
    Machine& machine_;
    Backend& host_;
    std::vector<Tensor> copies_;
    std::int64_t compared_ = 0;
};

}  // namespace opscope::exec
