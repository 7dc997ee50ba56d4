#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "graph/array.h"
#include "graph/value_range.h"

namespace opscope::exec {

/// The integer q stands for (q - zero_point) * scale.
struct Quantisation {
    double scale = 1;
    double zero_point = 0;

    double real(double stored) const { return (stored - zero_point) * scale; }
};

/// What the elements of a value mean.
struct Reading {
    /// A softmax reads it, so all very negative numbers mean the same as -inf.
    bool may_mask = false;
    std::optional<Quantisation> quantisation;
};

/// A few sums of all elements of a value, each element with a random sign (a count sketch). The sums are linear, so
/// the distance of two sketches estimates that of the values, and neither value has to be kept. It is exact for a
/// value with no more elements than there are sums.
class Sketch {
public:
    static constexpr std::size_t kMostSums = 1021;

    /// `sums` should be prime, so that no axis of the value lines up with them.
    Sketch(std::size_t sums, const Reading& reading) : most_sums_(sums), reading_(reading) {}

    /// Appends the elements, as for each step of a loop. The array must be numeric.
    void add(const Array& array);

    const Reading& reading() const { return reading_; }
    /// Of the elements as they are stored.
    const ValueRange& range() const { return range_; }
    std::int64_t zeros() const { return zeros_; }
    /// Without those of a mask.
    std::int64_t non_finite() const { return non_finite_; }
    /// Whether it holds floats, or quantised ones.
    bool is_real() const { return is_float(range_.dtype) || reading_.quantisation.has_value(); }

    /// The length of the difference over that of this one. It is infinite if other elements are not finite, and 1
    /// for another number of elements or another mask. Once it is past `enough`, it may stop short.
    double error_of(const Sketch& other, double enough = kNoBound) const;

private:
    static constexpr double kNoBound = 1e150;

    void add_block(std::vector<double>& block, std::int64_t first);
    void set_aside(double& element, std::int64_t position);

    std::size_t most_sums_;
    Reading reading_;
    ValueRange range_;
    std::vector<double> sums_;
    double squares_ = 0;
    std::int64_t zeros_ = 0;
    std::int64_t non_finite_ = 0;
    // These stand for the positions of the elements that take no part in the sums.
    std::uint64_t non_finite_places_ = 0;
    std::uint64_t masked_places_ = 0;
};

}  // namespace opscope::exec
