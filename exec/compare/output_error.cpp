#include "exec/compare/output_error.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "base/text.h"

namespace opscope::exec {
namespace {

constexpr double kInfiniteError = std::numeric_limits<double>::infinity();

OutputError incomparable(std::string remark) {
    return {.error = kInfiniteError,
            .absolute = kInfiniteError,
            .relative = kInfiniteError,
            .cosine = 0,
            .remark = std::move(remark)};
}

/// Sums over the elements that are finite on both sides. They are long, so that the squares of float64 fit.
struct ElementSums {
    double largest = 0;
    double largest_difference = 0;
    long double reference_squares = 0;
    long double other_squares = 0;
    long double difference_squares = 0;
    long double products = 0;
    std::int64_t unequal = 0;
    std::int64_t one_sided = 0;
    std::int64_t shared_nans = 0;

    void add(double reference, double other) {
        if (std::isnan(reference) && std::isnan(other)) {
            ++shared_nans;
        } else if (!std::isfinite(reference) || !std::isfinite(other)) {
            one_sided += reference != other ? 1 : 0;
        } else {
            const long double difference = static_cast<long double>(reference) - other;
            largest = std::max(largest, std::abs(reference));
            largest_difference = std::max(largest_difference, std::abs(reference - other));
            reference_squares += static_cast<long double>(reference) * reference;
            other_squares += static_cast<long double>(other) * other;
            difference_squares += difference * difference;
            products += static_cast<long double>(reference) * other;
            unequal += reference != other ? 1 : 0;
        }
    }

    double cosine() const {
        const long double lengths = std::sqrt(reference_squares * other_squares);
        if (lengths == 0) {
            return unequal == 0 ? 1 : 0;
        }
        return static_cast<double>(std::clamp(products / lengths, -1.0L, 1.0L));
    }
};

/// Any difference from an array of zeros is whole.
double share_of(long double part, long double whole) {
    if (whole > 0) {
        return static_cast<double>(part / whole);
    }
    return part > 0 ? 1 : 0;
}

std::string unequal_text(std::int64_t unequal, std::int64_t elements) {
    return unequal > 0 ? fmt::format("{} of {} differ", format_count(unequal), format_count(elements)) : "";
}

OutputError numeric_error(const Array& reference, const Array& other) {
    ElementSums sums;
    for (std::int64_t at = 0; at < reference.size(); ++at) {
        sums.add(reference.real_at(at), other.real_at(at));
    }
    if (sums.one_sided > 0) {
        return incomparable(fmt::format("{} of {} not finite on one side", format_count(sums.one_sided),
                                        format_count(reference.size())));
    }
    OutputError result{.error = share_of(sums.largest_difference, sums.largest),
                       .absolute = sums.largest_difference,
                       .relative = share_of(std::sqrt(sums.difference_squares), std::sqrt(sums.reference_squares)),
                       .cosine = sums.cosine()};
    if (sums.shared_nans > 0) {
        result.remark = format_count(sums.shared_nans) + " NaN on both sides";
    }
    // Token 30,000 is not near token 30,001. Narrower integers are mostly pixels or quantised numbers.
    if (is_integer(reference.dtype()) && dtype_bits(reference.dtype()) >= 32) {
        result.error = std::max(result.error, share_of(sums.unequal, reference.size()));
        result.remark = unequal_text(sums.unequal, reference.size());
    }
    return result;
}

OutputError text_error(const Array& reference, const Array& other) {
    const std::vector<std::string> first = reference.strings();
    const std::vector<std::string> second = other.strings();
    std::int64_t unequal = 0;
    for (std::size_t at = 0; at < first.size(); ++at) {
        unequal += first[at] != second[at] ? 1 : 0;
    }
    const double share = share_of(unequal, reference.size());
    return {{}, share, unequal > 0 ? 1.0 : 0.0, share, 1 - share, unequal_text(unequal, reference.size())};
}

}  // namespace

OutputError output_error(const Array& reference, const Array& other) {
    const std::string types = to_string(reference.type()) + " against " + to_string(other.type());
    if (reference.shape() != other.shape()) {
        return incomparable(types);
    }
    if (reference.is_numeric() && other.is_numeric()) {
        return numeric_error(reference, other);
    }
    if (reference.dtype() == DType::String && other.dtype() == DType::String) {
        return text_error(reference, other);
    }
    return reference == other ? OutputError() : incomparable("other bytes, " + types);
}

}  // namespace opscope::exec
