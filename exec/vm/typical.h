#pragma once

#include <cstdint>
#include <vector>

// The one statistic behind every time in a profile: the mean over the typical rounds of calls. Those are the half
// whose times lie nearest the median, so a busy machine may spoil nearly half of the rounds without moving it.
namespace opscope::exec {

/// The lower one, for an even count. There must be a value.
double median(std::vector<double> values);
/// The standard deviation, from the median deviation.
double robust_deviation(const std::vector<double>& values);
double typical_mean(const std::vector<double>& values);

/// The times of each step, round by round. All steps are averaged over the same rounds, so they add up to a call.
class StepRounds {
public:
    explicit StepRounds(std::size_t steps);

    /// `call` and `steps` are seconds for one call of the graph.
    void add(double call, const std::vector<double>& steps);
    /// Each step's mean over the rounds in which the call was typical. There must be a round.
    std::vector<double> typical_means() const;

private:
    /// Keeps every other round, and from now on half as many.
    void thin_out();

    std::size_t capacity_;
    std::int64_t seen_ = 0;
    std::int64_t stride_ = 1;
    std::vector<double> calls_;
    std::vector<std::vector<double>> steps_;
};

}  // namespace opscope::exec
