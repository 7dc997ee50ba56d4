#include <algorithm>
#include <map>

#include "analysis/rates.h"
#include "base/text.h"
#include "diagram/card_text.h"
#include "diagram/contents.h"
#include "diagram/label_text.h"
#include "dialects/label.h"

namespace opscope {
namespace {

/// The card of a group with no more ops names them all.
constexpr std::size_t kFewOps = 3;

/// The speed of a product, or else the rate at which a single op moved memory.
std::string rate_text(const Subject& subject, const Box& box) {
    const Costs* costs = subject.costs();
    if (costs == nullptr || box.shape == Shape::Cluster || !costs->guess().empty()) {
        return "";
    }
    double in_products = 0;
    for (const ElementId id : main_ops(subject.hierarchy(), box.element)) {
        in_products += subject.marks(id).multiply_adds > 0 ? subject.marks(id).seconds : 0;
    }
    const bool is_mostly_products =
        box.shape == Shape::Card || 4 * in_products > 3 * subject.marks(box.element).seconds;
    if (box.marks.multiply_adds > 0 && is_mostly_products) {
        return " · " + with_unit(2 * box.marks.multiply_adds / box.marks.seconds, "FLOP/s");
    }
    const auto bytes =
        box.marks.profile != nullptr ? rates_of(*costs, *box.marks.profile).bytes_per_second : std::nullopt;
    return bytes ? " · " + with_unit(*bytes, "B/s") : "";
}

/// "most in SolveTriangular", if one kind of op takes over half of a group's time.
std::string slowest_text(const Subject& subject, ElementId group) {
    const std::vector<ElementId> ops = main_ops(subject.hierarchy(), group);
    std::map<std::string_view, double> seconds;
    for (const ElementId id : ops) {
        seconds[op_title(subject.hierarchy().definition_of(id), *subject.hierarchy().node_of(id))] +=
            subject.hierarchy().elements[id].is_group ? 0 : subject.marks(id).seconds;
    }
    if (ops.size() <= kFewOps) {
        return "";
    }
    const auto& [op, most] = *std::ranges::max_element(seconds, {}, [](const auto& entry) { return entry.second; });
    return 2 * most > subject.marks(group).seconds ? "most in " + shorten(printable(op), 40) : "";
}

}  // namespace

void add_figures(const Diagram& diagram, Box& box) {
    const Subject& subject = *diagram.subject;
    const Marks& marks = box.marks;
    const ColorBy color = diagram.view.color;
    const bool is_of_cost = color == ColorBy::MultiplyAdds || color == ColorBy::Parameters;
    const bool is_summed = box.shape == Shape::Folded || !box.repeats.empty();
    if (color == ColorBy::Error) {
        add_line(box, marks.error != nullptr ? error_caption(marks) : "", kStrongFont);
    } else if (is_of_cost || (is_summed && !subject.overlay().profile)) {
        add_line(box, cost_text(marks), is_of_cost ? kStrongFont : kSmallFont);
    } else if (color == ColorBy::Range) {
        if (marks.range != nullptr) {
            add_line(box, range_caption(marks), kStrongFont);
        }
    } else if (marks.is_timed && color == ColorBy::Memory) {
        add_line(box, format_bytes(marks.bytes), kStrongFont);
    } else if (marks.is_timed) {
        const bool is_hot = subject.percent_of_time(marks) >= 5;
        add_line(box, time_text(subject, marks) + (is_hot ? rate_text(subject, box) : ""),
                 is_hot ? kStrongFont : kSmallFont);
        add_line(box, is_hot && box.shape == Shape::Folded ? slowest_text(subject, box.element) : "");
    }
    if (marks.profile != nullptr && !marks.profile->fused_op.empty()) {
        add_line(box, "ran as " + shorten(printable(marks.profile->fused_op), 40) + ", for " +
                          plural(std::ssize(marks.profile->replaced), "node"));
    }
    if (marks.profile != nullptr && subject.overlay().profile->origin != ProfileOrigin::Recorded &&
        (subject.total().on_device || marks.falls_back)) {
        add_line(box, marks.profile->fallback ? "falls back to the host" : "on " + printable(marks.profile->device));
    }
}

}  // namespace opscope
