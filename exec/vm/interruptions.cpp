#include "exec/vm/interruptions.h"

#include <ctime>

namespace opscope::exec {
namespace {

/// Less than this is the cost of reading the clocks.
constexpr double kShortestGap = 1e-5;

double thread_time() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

/// Some sandboxes advance a thread's clock only every few milliseconds.
bool is_thread_clock_fine() {
    const double start = thread_time();
    for (const double end = now() + kShortestGap; now() < end;) {
    }
    const double passed = thread_time() - start;
    return passed > 0 && passed < 1e-3;
}

}  // namespace

Interruptions::Interruptions(bool has_device) : has_thread_clock_(!has_device && is_thread_clock_fine()) {}

double Interruptions::running_time() const {
    return has_thread_clock_ ? thread_time() : now();
}

void Interruptions::correct(std::vector<Timer::Sample>& samples, double lost) {
    best_.resize(samples.size());
    const auto excess = [&](std::size_t step) {
        return std::max(samples[step].seconds - best_[step] * static_cast<double>(samples[step].calls), 0.0);
    };
    double total = 0;
    for (std::size_t step = 0; step < samples.size(); ++step) {
        total += excess(step);
    }
    const double share = lost > kShortestGap && total > 0 ? std::min(lost / total, 1.0) : 0;
    for (std::size_t step = 0; step < samples.size(); ++step) {
        Timer::Sample& sample = samples[step];
        const double each = sample.seconds / static_cast<double>(std::max<std::int64_t>(sample.calls, 1));
        sample.seconds -= share * excess(step);
        best_[step] = best_[step] > 0 && each > 0 ? std::min(best_[step], each) : best_[step] + each;
    }
}

}  // namespace opscope::exec
