#pragma once

#include <vector>

#include "base/clock.h"
#include "exec/vm/machine.h"

namespace opscope::exec {

/// A hook that times each step, without the steps of its bodies. Work on a device is timed by the device's events,
/// and work on the host by the processor's counter, less what reading it costs.
class Timer final : public Hook {
public:
    struct Sample {
        double seconds = 0;
        std::int64_t calls = 0;
    };

    Timer(const Program& program, Accelerator* device);

    void start_call();
    void before(const Step& step) override;
    void after(const Step& step) override;
    /// By Step::id, for the call that has just ended.
    const std::vector<Sample>& end_call();

    /// In seconds, of one reading.
    double overhead() const { return overhead_ticks_ * tick_seconds_; }

private:
    struct Count {
        std::uint64_t ticks = 0;
        std::int64_t intervals = 0;
        std::int64_t calls = 0;
        double device_seconds = 0;
    };

    void charge();

    Accelerator* device_ = nullptr;
    std::vector<Count> counts_;  ///< the last is for the time between steps
    std::vector<Sample> samples_;
    std::vector<std::uint32_t> running_;
    std::uint64_t last_ = 0;
    double tick_seconds_ = 0;
    double overhead_ticks_ = 0;
};

}  // namespace opscope::exec
