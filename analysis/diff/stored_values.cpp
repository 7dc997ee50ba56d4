#include "analysis/diff/stored_values.h"

#include <cmath>

#include <fmt/core.h>

#include "analysis/digest.h"
#include "base/text.h"

namespace opscope {
namespace {

constexpr std::int64_t kMostWrittenOut = 8;

/// The numbers of a weight say nothing to a reader.
std::string typed_text(const Array& array) {
    const std::string contents = array.size() <= kMostWrittenOut ? array.preview(4) : "";
    return std::string(trim(printable(to_string(array.type())) + " " + contents));
}

/// Whether a conversion did more than round the number. The small numbers of a weight may go, but not an epsilon.
bool is_lost(double before, double after, bool is_setting) {
    constexpr double kRounding = 0.05;
    if (!std::isfinite(before) || !std::isfinite(after)) {
        return before != after && !(std::isnan(before) && std::isnan(after));
    }
    constexpr double kLargestHalf = 65504;
    const bool is_off = std::abs(after - before) > kRounding * std::abs(before);
    const bool is_huge = std::abs(before) > kLargestHalf;
    constexpr double kSmallestNormalHalf = 6.1e-5;
    return is_off && (is_huge || (is_setting && std::abs(before) < kSmallestNormalHalf));
}

/// Looks at evenly spread elements of a large array, which finds what a mask is filled with.
std::optional<std::int64_t> first_lost(const Array& before, const Array& after) {
    constexpr std::int64_t kMostLooks = 1 << 16;
    const bool narrows =
        is_float(before.dtype()) && is_float(after.dtype()) && dtype_bits(after.dtype()) <= dtype_bits(before.dtype());
    if (!narrows || !before.is_numeric() || !after.is_numeric()) {
        return std::nullopt;
    }
    const std::int64_t step = before.size() / kMostLooks | 1;
    for (std::int64_t index = 0; index < before.size(); index += step) {
        if (is_lost(before.real_at(index), after.real_at(index), before.size() == 1)) {
            return index;
        }
    }
    return std::nullopt;
}

bool is_only_rounded(const Array& before, const Array& after) {
    constexpr double kRounding = 0.05;
    for (std::int64_t index = 0; before.is_numeric() && after.is_numeric() && index < before.size(); ++index) {
        if (std::abs(after.real_at(index) - before.real_at(index)) > kRounding * std::abs(before.real_at(index))) {
            return false;
        }
    }
    return true;
}

Difference describe_types(const Array& before, const Array& after, Difference difference) {
    difference.is_retyping = before.size() == 1 && after.size() == 1 && before.is_numeric() && after.is_numeric() &&
                             static_cast<float>(before.real_at(0)) == static_cast<float>(after.real_at(0));
    difference.before = typed_text(before);
    difference.after = typed_text(after);
    difference.gist = fmt::format("{} {} → {}", difference.what, difference.before, difference.after);
    if (before.shape() != after.shape()) {
        return difference;
    }
    if (const std::optional<std::int64_t> index = first_lost(before, after)) {
        difference.gist =
            fmt::format("{} {} → {}", difference.what, before.brief_text(*index), after.brief_text(*index));
        difference.danger = Danger::Hidden;
        difference.why = fmt::format("the {} value did not survive the conversion to {}", dtype_name(before.dtype()),
                                     dtype_name(after.dtype()));
        if (before.size() > kMostWrittenOut) {
            difference.before += fmt::format(", element {}: {}", *index, before.brief_text(*index));
            difference.after += ", " + after.brief_text(*index);
        }
    } else if (difference.what == "weight" || before.size() > kMostWrittenOut || is_only_rounded(before, after)) {
        difference.gist =
            fmt::format("{} {} → {}", difference.what, dtype_name(before.dtype()), dtype_name(after.dtype()));
        difference.danger = Danger::Precision;
    }
    return difference;
}

Difference describe_elements(const Array& before, const Array& after, Difference difference) {
    std::int64_t index = before.is_numeric() && after.is_numeric() ? 0 : before.size();
    while (index < before.size() &&
           (before.real_at(index) == after.real_at(index) || before.element_text(index) == after.element_text(index))) {
        ++index;
    }
    if (index == before.size()) {
        difference.before = "digest " + printable(digest(before));
        difference.after = "digest " + printable(digest(after));
    } else if (before.size() > 1 && before.size() <= kMostWrittenOut &&
               before.preview(kMostWrittenOut) != after.preview(kMostWrittenOut)) {
        difference.before = before.preview(kMostWrittenOut);
        difference.after = after.preview(kMostWrittenOut);
    } else {
        const std::string place = before.size() > 1 ? fmt::format("element {}: ", index) : "";
        difference.before = place + before.element_text(index);
        difference.after = after.element_text(index);
    }
    difference.gist = fmt::format("{} {} → {}", difference.what, difference.before, difference.after);
    if (index < before.size() && std::isfinite(before.real_at(index)) && std::isnan(after.real_at(index))) {
        difference.danger = Danger::Hidden;
        difference.why = "it is no longer a number";
    } else if (difference.what == "weight" || before.size() > kMostWrittenOut) {
        difference.gist = difference.what + " with other values";
        difference.danger = Danger::Precision;
        difference.is_of_values = true;
    }
    return difference;
}

}  // namespace

std::optional<bool> have_same_values(const Array& before, const Array& after) {
    if (before.has_data() && after.has_data()) {
        return before.bytes().view == after.bytes().view;
    }
    const auto is_unknown = [](const Array& array) { return !array.has_data() && array.recorded_digest().empty(); };
    if (is_unknown(before) || is_unknown(after)) {
        return std::nullopt;
    }
    return digest(before) == digest(after);
}

Difference describe_arrays(const Array& before, const Array& after, Difference difference) {
    if (before.type() != after.type()) {
        return describe_types(before, after, std::move(difference));
    }
    return describe_elements(before, after, std::move(difference));
}

}  // namespace opscope
