#include "exec/vm/timer.h"

#include <chrono>

namespace opscope::exec {
namespace {

std::uint64_t ticks() {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
#endif
}

}  // namespace

Timer::Timer(const Program& program, Accelerator* device)
    : counts_(program.step_count + 1), samples_(program.step_count) {
    // Times an empty step, and takes the best of several rounds because the system may interrupt one.
    constexpr int kRounds = 32;
    constexpr int kReadings = 128;
    Step empty;
    empty.id = program.step_count;
    Hook* volatile hook = this;  // called as the machine will call it
    start_call();
    const double began = now();
    const std::uint64_t first = ticks();
    overhead_ticks_ = 1e9;
    for (int round = 0; round < kRounds; ++round) {
        const std::uint64_t start = ticks();
        for (int reading = 0; reading < kReadings; reading += 2) {
            hook->before(empty);
            hook->after(empty);
        }
        overhead_ticks_ = std::min(overhead_ticks_, static_cast<double>(ticks() - start) / kReadings);
    }
    tick_seconds_ = (now() - began) / static_cast<double>(std::max<std::uint64_t>(ticks() - first, 1));
    device_ = device;
}

void Timer::start_call() {
    if (device_ != nullptr) {
        device_->time_work([this](std::uint32_t step, double seconds) { counts_[step].device_seconds += seconds; });
    }
    std::ranges::fill(counts_, Count());
    running_.assign(1, static_cast<std::uint32_t>(samples_.size()));
    last_ = ticks();
}

void Timer::charge() {
    const std::uint64_t time = ticks();
    if (device_ != nullptr && device_->charge(running_.back())) {
        last_ = ticks();
        return;
    }
    Count& count = counts_[running_.back()];
    count.ticks += time - std::min(last_, time);
    ++count.intervals;
    last_ = time;
}

void Timer::before(const Step& step) {
    charge();
    running_.push_back(step.id);
}

void Timer::after(const Step& step) {
    charge();
    ++counts_[step.id].calls;
    running_.pop_back();
}

const std::vector<Timer::Sample>& Timer::end_call() {
    if (device_ != nullptr) {
        device_->time_work({});
    }
    for (std::size_t step = 0; step < samples_.size(); ++step) {
        const Count& count = counts_[step];
        const double own = static_cast<double>(count.ticks) - static_cast<double>(count.intervals) * overhead_ticks_;
        // A step takes at least a tick, however the overhead happens to round.
        samples_[step] = {std::max(own, static_cast<double>(count.intervals)) * tick_seconds_ + count.device_seconds,
                          count.calls};
    }
    return samples_;
}

}  // namespace opscope::exec
