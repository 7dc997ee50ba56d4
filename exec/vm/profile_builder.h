#pragma once

#include "exec/vm/recorder.h"
#include "exec/vm/timer.h"
#include "exec/vm/typical.h"
#include "graph/profile.h"

namespace opscope::exec {

/// The count, mean and spread of a series.
class Statistics {
public:
    void add(double value);
    std::int64_t count() const { return count_; }
    double mean() const { return count_ > 0 ? sum_ / static_cast<double>(count_) : 0; }
    double deviation() const;

private:
    std::int64_t count_ = 0;
    double sum_ = 0;
    double squares_ = 0;
};

/// Turns the times of steps into a profile of source nodes.
class ProfileBuilder {
public:
    /// `device` is "cpu", "cuda" or "opencl".
    ProfileBuilder(const Model& model, const Program& program, std::string device);

    void add_first_call(const std::vector<Timer::Sample>& samples);
    void add_call(const std::vector<Timer::Sample>& samples);
    std::int64_t calls() const { return calls_; }

    /// Closes the round of the calls that were added since the last, which took this long on average.
    void end_round(double seconds_per_call);
    /// Gives each step its time in the typical rounds. Where the call was timed apart from its steps, and was faster
    /// than they are together, all are scaled down to it.
    void fit_to_call(double seconds_per_call);
    /// Gives each replayed node the time of its recording. Returns the seconds that this adds to a call.
    double take_recorded_times();

    /// Sets the nodes, the transfers and the order.
    void fill(Profile& profile, const Recorder& recorder) const;
    /// Sets the peak and what is alive then, from the host's memory and the device's.
    void fill_peak(Profile& profile, const std::vector<Memory*>& memories) const;

private:
    void sum_by_site(const std::vector<Timer::Sample>& samples, std::vector<double>& seconds) const;
    std::vector<NodeProfile> nodes(const Recorder& recorder) const;
    std::vector<MemorySample> order(const Recorder& recorder) const;
    std::string result_name(Slot slot) const;

    const Model& model_;
    const Program& program_;
    std::string device_;
    std::vector<const Step*> steps_;
    std::vector<std::uint32_t> output_positions_;  ///< by slot: its place among the results of its node, or kNone
    std::vector<Timer::Sample> step_totals_;
    std::vector<double> round_seconds_;  ///< by step, in the round that is open
    std::int64_t round_calls_ = 0;
    StepRounds rounds_;
    std::vector<Statistics> sites_;
    std::vector<double> first_;
    std::vector<double> scratch_;
    std::int64_t calls_ = 0;
};

}  // namespace opscope::exec
