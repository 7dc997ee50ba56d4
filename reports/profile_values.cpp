// The tables of a profile that show numbers of the graph: its outputs, and the range of each value.
#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "reports/profile_view.h"

namespace opscope {
namespace {

/// With all the digits that its type holds.
std::string scalar_text(const ValueRange& range) {
    if (range.dtype == DType::Bool) {
        return range.most != 0 ? "true" : "false";
    }
    if (!is_float(range.dtype)) {
        return fmt::format("{:.0f}", range.most);
    }
    return range.dtype == DType::Float64 ? format_real(range.most) : format_real(static_cast<float>(range.most));
}

/// NaN and +inf come first. A mask holds -inf by design.
double urgency_of(const ValueRange& range) {
    const bool is_broken = range.nans + range.positive_infinities > 0;
    return is_broken ? std::numeric_limits<double>::infinity() : range.largest_magnitude();
}

}  // namespace

std::string results_table(const ProfileView& view) {
    Table table({"output", "name", "type", "elements", "value"}, "lllrl");
    for (const ValueRange& range : view.profile.results) {
        const bool is_scalar = range.elements == 1 && range.has_finite() && range.dtype != DType::String;
        table.add({std::to_string(table.size()), shorten(range.name, 50), std::string(dtype_name(range.dtype)),
                   range.elements == 1 ? "" : format_count(range.elements),
                   is_scalar ? scalar_text(range) : range_text(range)});
    }
    return view.section("Outputs of the first call", table);
}

std::string ranges_table(const ProfileView& view) {
    std::vector<ValueRange> ranges = view.profile.ranges;
    std::ranges::stable_sort(ranges, std::greater(), urgency_of);
    Table table({"node", "op", "value", "type", "range", "float16 headroom", "rounds to 0"}, "lllllrr");
    std::int64_t overflowing = 0;
    for (const ValueRange& range : ranges) {
        const bool is_result = !range.node.empty();
        const double vanishing = 100 * static_cast<double>(range.vanishing) / static_cast<double>(range.elements);
        overflowing += float16_headroom(range.largest_magnitude()) < 1 ? 1 : 0;
        table.add({path_text(range.node), is_result ? view.label(range.node) : "(input or weight)",
                   range.name.empty() && is_result ? view.name(range.node) : shorten(range.name, 70),
                   std::string(dtype_name(range.dtype)), range_text(range),
                   range.has_finite() ? headroom_text(range.largest_magnitude()) : "",
                   range.vanishing > 0 ? fmt::format("{:.3g}%", vanishing) : ""});
    }
    return view.section(fmt::format("By range ({} of {} beyond float16)", format_count(overflowing),
                                    plural(std::ssize(ranges), "value")),
                        table);
}

}  // namespace opscope
