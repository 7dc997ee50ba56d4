#include "exec/compare/sketch.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/hash.h"

namespace opscope::exec {
namespace {

/// Older models mask with -10,000, to which a score is then added.
constexpr double kMasked = -5000;
constexpr std::size_t kSignOffsets = 8191;

/// Each block of elements takes its signs from another place in this table.
const std::vector<double>& sign_table() {
    static const std::vector<double> table = [] {
        std::vector<double> signs;
        for (std::uint64_t at = 0; at < kSignOffsets + Sketch::kMostSums; ++at) {
            signs.push_back(Hash().add(at).value() >> 63U != 0 ? -1 : 1);
        }
        return signs;
    }();
    return table;
}

void read_block(const Array& array, std::int64_t first, std::vector<double>& block) {
    if (array.dtype() != DType::Float32) {
        std::ranges::generate(block, [&] { return array.real_at(first++); });
        return;
    }
    std::array<float, Sketch::kMostSums> floats{};
    std::memcpy(floats.data(), array.bytes().view.data() + first * sizeof(float), block.size() * sizeof(float));
    std::copy_n(floats.begin(), block.size(), block.begin());
}

}  // namespace

void Sketch::add(const Array& array) {
    const std::int64_t earlier = range_.elements;
    range_.add(array);
    std::vector<double> block;
    for (std::int64_t first = 0; first < array.size(); first += std::ssize(block)) {
        block.resize(std::min(most_sums_, static_cast<std::size_t>(array.size() - first)));
        read_block(array, first, block);
        add_block(block, earlier + first);
    }
}

void Sketch::add_block(std::vector<double>& block, std::int64_t first) {
    if (const auto& quantisation = reading_.quantisation) {
        std::ranges::transform(block, block.begin(), [&](double stored) { return quantisation->real(stored); });
    }
    zeros_ += std::ranges::count(block, 0.0);
    if (range_.non_finite() > 0 || (reading_.may_mask && range_.least <= kMasked)) {
        for (std::int64_t position = first; double& element : block) {
            set_aside(element, position++);
        }
    }
    sums_.resize(std::max(sums_.size(), block.size()));
    const double* signs = &sign_table()[Hash().add(static_cast<std::uint64_t>(first)).value() % kSignOffsets];
    double squares = 0;
    for (std::size_t at = 0; at < block.size(); ++at) {
        sums_[at] += signs[at] * block[at];
        squares += block[at] * block[at];
    }
    squares_ += squares;
}

void Sketch::set_aside(double& element, std::int64_t position) {
    const bool is_masked = reading_.may_mask && element <= kMasked;
    if (!is_masked && std::isfinite(element)) {
        return;
    }
    Hash place = Hash().add(static_cast<std::uint64_t>(position));
    if (is_masked) {
        masked_places_ += place.value();
    } else {
        non_finite_places_ += place.add(number_text(element)).value();
        ++non_finite_;
    }
    element = 0;
}

double Sketch::error_of(const Sketch& other, double enough) const {
    if (range_.elements != other.range_.elements) {
        return 1;
    }
    if (non_finite_places_ != other.non_finite_places_) {
        return std::numeric_limits<double>::infinity();
    }
    if (masked_places_ != other.masked_places_ || sums_.size() != other.sums_.size()) {
        return 1;
    }
    const double scale = squares_ > 0 ? squares_ : other.squares_;
    const double bound = enough * enough * scale;
    double squares = 0;
    for (std::size_t at = 0; at < sums_.size() && squares <= bound; ++at) {
        const double difference = sums_[at] - other.sums_[at];
        squares += difference * difference;
    }
    const double error = squares > 0 ? std::sqrt(squares / scale) : 0;
    return std::isfinite(error) ? error : 1;  // the squares of float64 can overflow
}

}  // namespace opscope::exec
