#include "graph/value_range.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "graph/array.h"

namespace opscope {
namespace {

/// Half of float16's smallest number.
constexpr double kRoundsToZero = 0x1p-25;

template <class Read>
void count_elements(ValueRange& range, std::int64_t count, const Read& read) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    double least = range.has_finite() ? range.least : kInfinity;
    double most = range.has_finite() ? range.most : -kInfinity;
    std::int64_t vanishing = 0;
    for (std::int64_t at = 0; at < count; ++at) {
        const double element = read(at);
        if (std::isfinite(element)) {
            least = std::min(least, element);
            most = std::max(most, element);
            vanishing += std::abs(element) <= kRoundsToZero && element != 0 ? 1 : 0;
        } else if (std::isnan(element)) {
            ++range.nans;
        } else {
            ++(element > 0 ? range.positive_infinities : range.negative_infinities);
        }
    }
    range.elements += count;
    range.vanishing += vanishing;
    if (range.has_finite()) {
        range.least = least + 0.0;  // turns -0 into 0
        range.most = most + 0.0;
    }
}

}  // namespace

double ValueRange::largest_magnitude() const {
    return std::max(std::abs(least), std::abs(most));
}

void ValueRange::add(const Array& array) {
    dtype = array.dtype();
    if (!array.is_numeric()) {
        elements += dtype == DType::String ? array.size() : 0;
        return;
    }
    if (dtype != DType::Float32) {
        return count_elements(*this, array.size(), [&](std::int64_t at) { return array.real_at(at); });
    }
    // Most large arrays are float32, and this is several times as fast.
    count_elements(*this, array.size(), [bytes = array.bytes().view.data()](std::int64_t at) {
        float element = 0;
        std::memcpy(&element, bytes + at * sizeof(float), sizeof(float));
        return element;
    });
}

std::string number_text(double number) {
    return std::isnan(number) ? "NaN" : fmt::format("{:.5g}", number);
}

std::string range_text(const ValueRange& range) {
    if (range.dtype == DType::String && range.elements > 0) {
        return "text";
    }
    std::vector<std::string> parts;
    if (range.has_finite()) {
        parts.push_back(number_text(range.least) + (range.least < range.most ? " to " + number_text(range.most) : ""));
    }
    for (const auto& [count, word] : {std::pair(range.nans, "NaN"), std::pair(range.positive_infinities, "inf"),
                                      std::pair(range.negative_infinities, "-inf")}) {
        if (count > 0) {
            parts.push_back(range.elements == 1 ? word : format_count(count) + " " + word);
        }
    }
    return parts.empty() ? "empty" : join(parts, ", ");
}

std::string headroom_text(double magnitude) {
    const double headroom = float16_headroom(magnitude);
    if (headroom < 1) {
        return "overflows";
    }
    if (headroom >= 1e6) {
        return "over ×1,000,000";
    }
    return headroom < 100 ? fmt::format("×{:.3g}", headroom) : "×" + format_count(static_cast<std::int64_t>(headroom));
}

}  // namespace opscope
