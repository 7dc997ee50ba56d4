#include "exec/vm/typical.h"

#include <algorithm>
#include <cmath>

namespace opscope::exec {
namespace {

std::vector<double> distances_from_median(std::vector<double> values) {
    const double centre = median(values);
    std::ranges::for_each(values, [&](double& value) { value = std::abs(value - centre); });
    return values;
}

std::vector<std::size_t> typical_positions(const std::vector<double>& values) {
    const std::vector<double> distances = distances_from_median(values);
    const double farthest = median(distances);
    std::vector<std::size_t> positions;
    for (std::size_t at = 0; at < distances.size(); ++at) {
        if (distances[at] <= farthest) {
            positions.push_back(at);
        }
    }
    return positions;
}

/// Enough for a steady mean, and at most a few megabytes unless the graph is huge. Always even.
std::size_t rounds_to_keep(std::size_t steps) {
    constexpr std::size_t kMostPairs = 1U << 17U;
    return 2 * std::clamp<std::size_t>(kMostPairs / (steps + 1), 4, 256);
}

}  // namespace

double median(std::vector<double> values) {
    const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

double robust_deviation(const std::vector<double>& values) {
    return 1.4826 * median(distances_from_median(values));
}

double typical_mean(const std::vector<double>& values) {
    const std::vector<std::size_t> positions = typical_positions(values);
    double sum = 0;
    for (const std::size_t at : positions) {
        sum += values[at];
    }
    return sum / static_cast<double>(positions.size());
}

StepRounds::StepRounds(std::size_t steps) : capacity_(rounds_to_keep(steps)) {}

void StepRounds::add(double call, const std::vector<double>& steps) {
    if (seen_++ % stride_ != 0) {
        return;
    }
    if (calls_.size() == capacity_) {
        thin_out();
    }
    calls_.push_back(call);
    steps_.push_back(steps);
}

void StepRounds::thin_out() {
    const std::size_t kept = calls_.size() / 2;
    for (std::size_t at = 1; at < kept; ++at) {
        calls_[at] = calls_[2 * at];
        steps_[at] = std::move(steps_[2 * at]);
    }
    calls_.resize(kept);
    steps_.resize(kept);
    stride_ *= 2;
}

std::vector<double> StepRounds::typical_means() const {
    const std::vector<std::size_t> rounds = typical_positions(calls_);
    std::vector<double> means(steps_.front().size());
    for (const std::size_t round : rounds) {
        for (std::size_t step = 0; step < means.size(); ++step) {
            means[step] += steps_[round][step] / static_cast<double>(rounds.size());
        }
    }
    return means;
}

}  // namespace opscope::exec
