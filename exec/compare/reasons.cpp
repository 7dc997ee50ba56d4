#include "exec/compare/reasons.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/core.h>

#include "analysis/stored_array.h"
#include "base/text.h"
#include "dialects/label.h"
#include "graph/float_limits.h"

namespace opscope::exec {
namespace {

using Reason = std::optional<Divergence>;

constexpr std::array kOrdinals{"first", "second"};

/// The same for a weight in any order of its elements, since exporters transpose weights.
double squared_length(const Array& array) {
    double sum = 0;
    for (std::int64_t at = 0; at < array.size(); ++at) {
        sum += array.real_at(at) * array.real_at(at);
    }
    return sum;
}

/// The real numbers that a quantised value can hold. Absent for any other value.
std::optional<std::pair<double, double>> quantised_limits(const Sketch& sketch) {
    const std::optional<Quantisation>& quantisation = sketch.reading().quantisation;
    if (!quantisation) {
        return std::nullopt;
    }
    const double count = std::ldexp(1.0, dtype_bits(sketch.range().dtype));
    const double least = is_signed_integer(sketch.range().dtype) ? -count / 2 : 0;
    return std::pair(quantisation->real(least), quantisation->real(least + count - 1));
}

class Explanation {
public:
    Explanation(const Stretches& stretches, const Stretch& stretch)
        : stretches_(stretches), pairs_(stretches.pairs()), stretch_(stretch), own_{0, stretch.pair.slots[0]} {}

    /// What the numbers prove comes before what the graphs merely allow.
    Divergence find() const {
        for (const auto look : {&Explanation::overflow, &Explanation::saturation, &Explanation::underflow,
                                &Explanation::vanished_operand}) {
            for (const SideSlot place : stretch_.places) {
                if (Reason reason = (this->*look)(place)) {
                    return *reason;
                }
            }
        }
        for (const auto look :
             {&Explanation::other_weight, &Explanation::unfit_constant, &Explanation::not_finite,
              &Explanation::quantised, &Explanation::edit, &Explanation::rounding, &Explanation::random_draw}) {
            if (Reason reason = (this->*look)()) {
                return *reason;
            }
        }
        if (stretches_.is_same_on_both_sides(stretch_)) {
            return at(own_, DivergenceCause::Amplified,
                      "the node is the same on both sides, and magnifies a small difference in what it reads");
        }
        return at(own_, DivergenceCause::Unknown, "");
    }

private:
    const Flow& flow(SideSlot place) const { return pairs_.flow(place.side); }
    Flow::SiteId site(SideSlot place) const { return flow(place).slots()[place.slot].site; }
    const Sketch& sketch(std::size_t side) const { return pairs_.sketch(stretch_.pair, side); }
    bool has(SideSlot place, Trait trait) const {
        return site(place) != kNone && flow(place).definition(site(place)).has(trait);
    }

    /// The first graph's node wherever that has one.
    Divergence at(SideSlot place, DivergenceCause cause, std::string reason) const {
        const bool is_paired = place.slot == stretch_.pair.slots[place.side];
        const SideSlot named = is_paired || site(place) == kNone ? own_ : place;
        return {.side = named.side, .node = flow(named).path(site(named)), .cause = cause, .reason = std::move(reason)};
    }

    /// The range that a value should have: its partner's, or its operand's if it only changes the type.
    const ValueRange* true_range(SideSlot place) const {
        const Sketch* partner = stretches_.partner_sketch(place);
        const ValueRange* exact = partner != nullptr ? &partner->range() : nullptr;
        if (has(place, Trait::Casts) || has(place, Trait::Quantizes)) {
            const ValueRange* operand = pairs_.run(place.side).range(flow(place).sources(place.slot).front());
            exact = operand != nullptr ? operand : exact;
        }
        return exact != nullptr && is_float(exact->dtype) ? exact : nullptr;
    }

    Reason overflow(SideSlot place) const {
        const Sketch* own = stretches_.sketch(place);
        const ValueRange* exact = own != nullptr && own->non_finite() > 0 ? true_range(place) : nullptr;
        if (exact == nullptr || exact->largest_magnitude() <= float_limits(own->range().dtype).largest) {
            return std::nullopt;
        }
        return at(place, DivergenceCause::Overflow,
                  fmt::format("it overflows {0}: values reach {1}, and {0} ends at {2}", dtype_name(own->range().dtype),
                              number_text(exact->largest_magnitude()),
                              number_text(float_limits(own->range().dtype).largest)));
    }

    Reason saturation(SideSlot place) const {
        const Sketch* own = stretches_.sketch(place);
        const auto limits = own != nullptr ? quantised_limits(*own) : std::nullopt;
        const ValueRange* exact = limits ? true_range(place) : nullptr;
        if (!limits || exact == nullptr) {
            return std::nullopt;
        }
        const auto [least, most] = *limits;
        const double slack = 0.05 * (most - least);
        // A quantiser that starts at 0 often does the work of a Relu.
        if (exact->most <= most + slack && (least == 0 || exact->least >= least - slack)) {
            return std::nullopt;
        }
        return at(place, DivergenceCause::Saturation,
                  fmt::format("a quantiser saturates: it holds {} to {}, and the values are {}", number_text(least),
                              number_text(most), range_text(*exact)));
    }

    std::vector<std::pair<SideSlot, std::shared_ptr<const Array>>> stored_floats() const {
        std::vector<std::pair<SideSlot, std::shared_ptr<const Array>>> found;
        for (const SideSlot place : stretch_.places) {
            if (auto array = stored_array(flow(place), place.slot);
                array && array->is_numeric() && is_float(array->dtype())) {
                found.emplace_back(place, std::move(array));
            }
        }
        return found;
    }

    Reason other_weight() const {
        const auto weights = stored_floats();
        for (const auto& [place, weight] : weights) {
            if (place.side != 0 || weight->size() <= 1) {
                continue;
            }
            std::vector<bool> matches;
            for (const auto& [other_place, other] : weights) {
                if (other_place.side == 1 && other->size() == weight->size() && other->dtype() == weight->dtype()) {
                    const double slack = 4 * float_limits(weight->dtype()).step * squared_length(*weight);
                    matches.push_back(std::abs(squared_length(*weight) - squared_length(*other)) <= slack);
                }
            }
            if (!matches.empty() && std::ranges::count(matches, true) == 0) {
                const std::string& name = flow(place).value(place.slot).name;
                return at(
                    reader_of(place), DivergenceCause::Weight,
                    "it reads another weight" + (name.empty() ? "" : ": " + quoted(name) + " holds other numbers"));
            }
        }
        return std::nullopt;
    }

    SideSlot reader_of(SideSlot weight) const {
        const auto reads = [&](SideSlot place) {
            return place.side == weight.side && std::ranges::count(flow(place).sources(place.slot), weight.slot) > 0;
        };
        const auto reader = std::ranges::find_if(stretch_.places, reads);
        return reader != stretch_.places.end() ? *reader : own_;
    }

    Reason quantised() const {
        std::array<bool, 2> has_small_numbers{};
        for (const SideSlot place : stretch_.places) {
            const DType dtype = flow(place).value(place.slot).type.dtype;
            has_small_numbers[place.side] |= (is_integer(dtype) || is_float(dtype)) && dtype_bits(dtype) <= 8;
        }
        if (has_small_numbers[0] == has_small_numbers[1]) {
            return std::nullopt;
        }
        const std::size_t side = has_small_numbers[0] ? 0 : 1;
        return at(own_, DivergenceCause::Rounding,
                  fmt::format("the {} graph quantises it{}", kOrdinals[side], became()));
    }

    /// ": MatMul became MatMulNBits", for the products, or nothing.
    std::string became() const {
        std::array<std::string, 2> products;
        for (const SideSlot place : stretch_.places) {
            if (site(place) != kNone && flow(place).definition(site(place)).kind == OpKind::LinearAlgebra) {
                products[place.side] = shorten(printable(flow(place).node(site(place)).op), 60);
            }
        }
        const bool differ = !products[0].empty() && !products[1].empty() && products[0] != products[1];
        return differ ? ": " + products[0] + " became " + products[1] : "";
    }

    Reason edit() const {
        std::array<std::vector<NodeRef>, 2> lone;
        for (const NodeChange* change : stretch_.changes) {
            std::vector<Difference> differences = change->differences;
            std::erase_if(differences, [](const Difference& each) { return each.is_retyping || each.what == "type"; });
            if (!differences.empty()) {
                const bool is_of_values = std::ranges::all_of(differences, &Difference::is_of_values);
                return Divergence{.node = change->old_node,
                                  .cause = is_of_values ? DivergenceCause::Weight : DivergenceCause::Edit,
                                  .reason = "it was changed: " + differences_text(differences, &Difference::text)};
            }
            if (change->old_node.empty() || change->new_node.empty()) {
                const std::size_t side = change->old_node.empty() ? 1 : 0;
                lone[side].push_back(
                    find_node(pairs_.flow(side).model(), side == 0 ? change->old_node : change->new_node).value());
            }
        }
        return lone_nodes(lone);
    }

    /// `lone` holds the nodes that only one side has.
    static Reason lone_nodes(std::array<std::vector<NodeRef>, 2> lone) {
        for (std::vector<NodeRef>& nodes : lone) {
            std::erase_if(nodes, [](const NodeRef& node) {
                return definition_of(node).has(Trait::Casts) || definition_of(node).has(Trait::HoldsConstant);
            });
        }
        if (lone[0].empty() && lone[1].empty()) {
            return std::nullopt;
        }
        const auto words = [&](std::size_t side) {
            const auto label = [](const NodeRef& node) {
                return op_label(node.scope.model(), node.scope.graph(), node.node(), 40);
            };
            return shorten(join(lone[side], ", ", label), 100);
        };
        const std::size_t side = lone[0].empty() ? 1 : 0;
        std::string reason = words(0) + " became " + words(1);
        if (lone[0].empty() || lone[1].empty()) {
            reason = words(side) + (side == 0 ? " was removed" : " was added");
        }
        return Divergence{side, lone[side].front().path(), {}, DivergenceCause::Edit, reason};
    }

    /// The side whose type is coarser, if one is.
    std::optional<std::size_t> narrow_side() const {
        const double first = float_limits(sketch(0).range().dtype).step;
        const double second = float_limits(sketch(1).range().dtype).step;
        if (first == second || first == 0 || second == 0) {
            return std::nullopt;
        }
        return first > second ? 0 : 1;
    }

    Reason unfit_constant() const {
        const std::optional<std::size_t> narrow = narrow_side();
        if (!narrow) {
            return std::nullopt;
        }
        const DType dtype = sketch(*narrow).range().dtype;
        for (const auto& [place, array] : stored_floats()) {
            ValueRange range;
            range.add(*array);
            const double magnitude = range.largest_magnitude();
            const bool is_too_large = magnitude > float_limits(dtype).largest;
            if (is_too_large || (magnitude > 0 && magnitude < float_limits(dtype).least_normal / 100)) {
                return at(own_, is_too_large ? DivergenceCause::Overflow : DivergenceCause::Underflow,
                          fmt::format("it reads a constant of {}, which is too {} for {}", number_text(magnitude),
                                      is_too_large ? "large" : "small", dtype_name(dtype)));
            }
        }
        return std::nullopt;
    }

    Reason underflow(SideSlot place) const {
        const Sketch* own = stretches_.sketch(place);
        const ValueRange* exact = own != nullptr ? true_range(place) : nullptr;
        if (exact == nullptr || exact->dtype == own->range().dtype) {
            return std::nullopt;
        }
        const double least_normal = float_limits(own->range().dtype).least_normal;
        if (exact->largest_magnitude() == 0 || exact->largest_magnitude() >= least_normal) {
            return std::nullopt;
        }
        return at(place, DivergenceCause::Underflow,
                  fmt::format("it underflows {0}: values reach only {1}, and {0} loses digits below {2}",
                              dtype_name(own->range().dtype), number_text(exact->largest_magnitude()),
                              number_text(least_normal)));
    }

    /// A few lost numbers matter little by themselves, and much to the node that divides by them.
    Reason vanished_operand(SideSlot place) const {
        const Sketch* result = stretches_.sketch(place);
        if (result == nullptr || result->non_finite() == 0) {
            return std::nullopt;
        }
        for (const Flow::SlotId source : flow(place).sources(place.slot)) {
            const Sketch* operand = stretches_.sketch({place.side, source});
            const Sketch* exact = stretches_.partner_sketch({place.side, source});
            if (operand != nullptr && exact != nullptr && operand->zeros() > exact->zeros() &&
                float_limits(operand->range().dtype).step > float_limits(exact->range().dtype).step) {
                return at(place, DivergenceCause::Underflow,
                          fmt::format("it is not finite, and {} of an operand became 0 in {}",
                                      plural(operand->zeros() - exact->zeros(), "element"),
                                      dtype_name(operand->range().dtype)));
            }
        }
        return std::nullopt;
    }

    Reason not_finite() const {
        if (!std::isinf(stretch_.pair.error)) {
            return std::nullopt;
        }
        const std::size_t side = sketch(0).non_finite() > sketch(1).non_finite() ? 0 : 1;
        const auto is_hit = [&](SideSlot place) {
            const Sketch* own = stretches_.sketch(place);
            return place.side == side && own != nullptr && own->non_finite() > 0;
        };
        const SideSlot first = *std::ranges::find_if(stretch_.places, is_hit);
        const Sketch* partner = stretches_.partner_sketch(first);
        std::string reason =
            fmt::format("the {} side gives {}", kOrdinals[side], range_text(stretches_.sketch(first)->range()));
        reason += partner != nullptr ? ", and the other " + range_text(partner->range()) : "";
        for (const auto& [place, array] : stored_floats()) {
            if (array->size() == 1 && !std::isfinite(array->real_at(0)) &&
                std::ranges::count(flow(first).sources(first.slot), place.slot) > 0 && place.side == side) {
                reason += fmt::format("; its operand {} is {}", quoted(flow(place).value(place.slot).name),
                                      number_text(array->real_at(0)));
            }
        }
        const Reason changed = quantised() ? std::nullopt : edit();
        return changed ? changed : at(first, DivergenceCause::Invalid, reason);
    }

    /// ": its operands reach 3e+04", or nothing.
    std::string operands_clause() const {
        double largest = 0;
        for (const Flow::SlotId source : flow(own_).sources(own_.slot)) {
            const Sketch* operand = stretches_.sketch({0, source});
            largest = std::max(largest, operand != nullptr ? operand->range().largest_magnitude() : 0);
        }
        return largest > 0 ? fmt::format(": its operands reach {}, and its results {}", number_text(largest),
                                         number_text(sketch(0).range().largest_magnitude()))
                           : "";
    }

    Reason random_draw() const {
        const auto draws = [&](SideSlot place) {
            return site(place) != kNone && flow(place).definition(site(place)).kind == OpKind::Random;
        };
        const auto place = std::ranges::find_if(stretch_.places, draws);
        if (place == stretch_.places.end()) {
            return std::nullopt;
        }
        return at(*place, DivergenceCause::Random, "it draws random numbers, which need not be the same on both sides");
    }

    Reason rounding() const {
        if (const std::optional<std::size_t> narrow = narrow_side()) {
            return at(own_, DivergenceCause::Rounding,
                      fmt::format("{} has too few digits for it{}", dtype_name(sketch(*narrow).range().dtype),
                                  operands_clause()));
        }
        for (const SideSlot place : stretch_.places) {
            const DType dtype = flow(place).value(place.slot).type.dtype;
            if (has(place, Trait::Casts) && float_limits(dtype).step > pairs_.rounding(stretch_.pair)) {
                return at(place, DivergenceCause::Rounding, fmt::format("it rounds to {}", dtype_name(dtype)));
            }
        }
        return std::nullopt;
    }

    const Stretches& stretches_;
    const ValuePairs& pairs_;
    const Stretch& stretch_;
    SideSlot own_;
};

}  // namespace

Divergence explain(const Stretches& stretches, const Stretch& stretch) {
    return Explanation(stretches, stretch).find();
}

}  // namespace opscope::exec
