// The functions of extents beyond sums and products. Each simplifies what it can, and leaves an atom for the rest.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/hash.h"
#include "dialects/shapes/extent.h"

namespace opscope::dialects {
namespace {

using Kind = Atom::Kind;

/// Keeps the recursion over an expression far from the end of the stack.
constexpr int kDeepestAtom = 100;

Extent make_atom(Kind kind, Extents arguments, bool is_nonnegative) {
    Atom atom{.kind = kind, .is_nonnegative = is_nonnegative};
    Hash hash;
    hash.add(static_cast<std::uint64_t>(kind));
    for (const Extent& argument : arguments) {
        hash.add(argument.hash());
        atom.rests_on_data |= argument.rests_on_data();
        for (const Monomial& term : argument.terms()) {
            atom.depth = std::max(atom.depth, std::ranges::max(term.factors, {}, &Atom::depth)->depth + 1);
        }
    }
    if (atom.depth > kDeepestAtom) {
        return is_nonnegative ? Extent::unknown() : Extent::any_integer();
    }
    atom.key = hash.value();
    atom.arguments = std::move(arguments);
    return Extent::of_atom(std::make_shared<const Atom>(std::move(atom)));
}

Extent make_symmetric_atom(Kind kind, const Extent& first, const Extent& second, bool is_nonnegative) {
    return make_atom(kind, first.hash() < second.hash() ? Extents{first, second} : Extents{second, first},
                     is_nonnegative);
}

/// Empty unless the extent is one atom of that kind.
std::span<const Extent> arguments_of(Kind kind, const Extent& extent) {
    const Atom* atom = extent.sole_atom();
    return atom != nullptr && atom->kind == kind ? std::span(atom->arguments) : std::span<const Extent>();
}

/// Whether it can be shown that `larger` is at least `smaller`.
bool is_at_least(const Extent& larger, const Extent& smaller, int depth = 2) {
    if (larger.number() && smaller.number()) {
        return larger.constant() >= smaller.constant();
    }
    if (larger.is_nonnegative() && smaller.number() && smaller.constant() <= 0) {
        return true;
    }
    if ((larger - smaller).is_nonnegative()) {
        return true;
    }
    const auto is_below = [&](const Extent& part) { return depth > 0 && is_at_least(larger, part, depth - 1); };
    const auto is_above = [&](const Extent& part) { return depth > 0 && is_at_least(part, smaller, depth - 1); };
    const auto holds_for_both = [](std::span<const Extent> parts, const auto& holds) {
        return !parts.empty() && std::ranges::all_of(parts, holds);
    };
    return std::ranges::any_of(arguments_of(Kind::Minimum, smaller), is_below) ||
           std::ranges::any_of(arguments_of(Kind::Maximum, larger), is_above) ||
           holds_for_both(arguments_of(Kind::Maximum, smaller), is_below) ||
           holds_for_both(arguments_of(Kind::Minimum, larger), is_above);
}

std::int64_t floor_quotient(std::int64_t dividend, std::int64_t positive_divisor) {
    return dividend / positive_divisor - (dividend % positive_divisor < 0 ? 1 : 0);
}

/// Moves whole multiples out of the quotient, so that `(h-1)//2+1` and `(h+1)//2` are one expression.
Extent divide_by_number(const Extent& dividend, std::int64_t divisor) {
    std::vector<Monomial> whole;
    std::vector<Monomial> rest;
    std::int64_t common = divisor;
    for (Monomial term : dividend.terms()) {
        if (term.coefficient % divisor == 0) {
            term.coefficient /= divisor;
            whole.push_back(std::move(term));
        } else {
            common = std::gcd(common, term.coefficient % divisor);
            rest.push_back(std::move(term));
        }
    }
    Extent outside = Extent::of_terms(std::move(whole), floor_quotient(dividend.constant(), divisor));
    if (rest.empty()) {
        return outside;
    }
    for (Monomial& term : rest) {
        term.coefficient /= common;
    }
    std::int64_t remainder = dividend.constant() % divisor;
    remainder += remainder < 0 ? divisor : 0;
    const Extent variable = Extent::of_terms(std::move(rest), 0);
    const Extent offset = remainder / common;
    const Extent reduced = divisor / common;
    if (const auto inner = arguments_of(Kind::Quotient, variable); !inner.empty() && inner[1].number() > 0) {
        return outside + divide_down(inner[0] + offset * inner[1], inner[1] * reduced);
    }
    return outside + make_atom(Kind::Quotient, {variable + offset, reduced}, variable.is_nonnegative());
}

/// The quotient by one product, such as `12*batch`, if that leaves no remainder.
std::optional<Extent> divide_exactly(const Extent& dividend, const Extent& divisor) {
    if (divisor.terms().size() != 1 || divisor.constant() != 0 || dividend.constant() != 0) {
        return std::nullopt;
    }
    const Monomial& by = divisor.terms()[0];
    std::vector<Monomial> terms(dividend.terms().begin(), dividend.terms().end());
    for (Monomial& term : terms) {
        if (by.coefficient <= 0 || term.coefficient % by.coefficient != 0) {
            return std::nullopt;
        }
        term.coefficient /= by.coefficient;
        for (const auto& factor : by.factors) {
            const auto same = std::ranges::find(term.factors, factor->key, &Atom::key);
            if (same == term.factors.end()) {
                return std::nullopt;
            }
            term.factors.erase(same);
        }
    }
    return Extent::of_terms(std::move(terms), 0);
}

/// Whether broadcasting `part` against `whole` can only give `whole`.
bool absorbs(const Extent& whole, const Extent& part) {
    const auto cut = arguments_of(Kind::Minimum, part);
    const bool is_cut_from_whole = std::ranges::count(cut, whole) > 0;  // as table[:length] is
    return part.is(1) || whole == part || is_cut_from_whole ||
           std::ranges::count(arguments_of(Kind::Broadcast, whole), part) > 0;
}

}  // namespace

Extent divide_down(const Extent& dividend, const Extent& divisor) {
    const auto number = divisor.number();
    if (divisor.is(0) || divisor.is(INT64_MIN)) {
        return Extent::any_integer();
    }
    if (number && *number < 0) {
        return divide_down(dividend * -1, -*number);
    }
    const bool is_size = dividend.is_nonnegative() && divisor.is_nonnegative();
    Extent quotient;
    if (number) {
        quotient = divide_by_number(dividend, *number);
    } else if (dividend == divisor) {
        quotient = 1;
    } else if (const auto exact = divide_exactly(dividend, divisor)) {
        quotient = *exact;
    } else {
        quotient = make_atom(Kind::Quotient, {dividend, divisor}, is_size);
    }
    return is_size ? quotient.as_size() : quotient;
}

Extent divide_up(const Extent& dividend, const Extent& divisor) {
    return divide_down(dividend + (divisor - 1), divisor);
}

Extent minimum(const Extent& first, const Extent& second) {
    if (is_at_least(second, first)) {
        return first;
    }
    if (is_at_least(first, second)) {
        return second;
    }
    return make_symmetric_atom(Kind::Minimum, first, second, first.is_nonnegative() && second.is_nonnegative());
}

Extent maximum(const Extent& first, const Extent& second) {
    if (is_at_least(first, second)) {
        return first;
    }
    if (is_at_least(second, first)) {
        return second;
    }
    return make_symmetric_atom(Kind::Maximum, first, second, first.is_nonnegative() || second.is_nonnegative());
}

Extent broadcast_extent(const Extent& first, const Extent& second) {
    if (absorbs(first, second)) {
        return first;
    }
    if (absorbs(second, first)) {
        return second;
    }
    if (first.number() || second.number()) {
        return first.number() ? first : second;
    }
    return make_symmetric_atom(Kind::Broadcast, first, second, true);
}

Extent is_less(const Extent& left, const Extent& right) {
    if (is_at_least(left, right)) {
        return 0;
    }
    if (is_at_least(right, left + 1)) {
        return 1;
    }
    return make_atom(Kind::IsNegative, {left - right}, true);
}

Extent is_equal(const Extent& left, const Extent& right) {
    if (is_less(left, right).is(1) || is_less(right, left).is(1)) {
        return 0;
    }
    return select(left - right, 0, 1);
}

Extent select(const Extent& condition, const Extent& if_true, const Extent& if_false) {
    if (condition.is(0)) {
        return if_false;
    }
    if (condition.number() || if_true == if_false) {
        return if_true;
    }
    return make_atom(Kind::Select, {condition, if_true, if_false},
                     if_true.is_nonnegative() && if_false.is_nonnegative());
}

Extent scaled(const Extent& size, float factor) {
    constexpr std::int64_t kFinestExactStep = 256;
    if (!(factor >= 0 && factor < 1e9F)) {
        return Extent::unknown();
    }
    if (const auto number = size.number()) {
        const float length = std::floor(static_cast<float>(static_cast<double>(*number) * factor));
        return std::abs(length) < 1e18F ? Extent(static_cast<std::int64_t>(length)) : Extent::unknown();
    }
    if (const float steps = factor * kFinestExactStep; steps == std::floor(steps)) {
        return divide_down(size * static_cast<std::int64_t>(steps), kFinestExactStep);
    }
    return make_atom(Kind::Scaled, {size, std::bit_cast<std::int32_t>(factor)}, true);
}

Extent evaluate(Kind function, const Extents& arguments) {
    switch (function) {
        case Kind::Quotient: return divide_down(arguments[0], arguments[1]);
        case Kind::Minimum: return minimum(arguments[0], arguments[1]);
        case Kind::Maximum: return maximum(arguments[0], arguments[1]);
        case Kind::Broadcast: return broadcast_extent(arguments[0], arguments[1]);
        case Kind::IsNegative: return is_less(arguments[0], 0);
        case Kind::Select: return select(arguments[0], arguments[1], arguments[2]);
        case Kind::Scaled:
            return scaled(arguments[0], std::bit_cast<float>(static_cast<std::int32_t>(arguments[1].constant())));
        case Kind::Symbol: break;
    }
    return Extent::any_integer();
}

}  // namespace opscope::dialects
