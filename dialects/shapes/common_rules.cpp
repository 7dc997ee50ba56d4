#include "dialects/shapes/common_rules.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

namespace opscope::dialects {
namespace {

Visit visit_if(const Extent& is_taken) {
    if (!is_taken.number()) {
        return Visit::Possible;
    }
    return is_taken.is(0) ? Visit::Never : Visit::Certain;
}

/// The size that -1 stands for. Like sizes cancel first, since a sum such as `past+seq` cannot be divided out.
Extent remaining(Inference& at, Extents given, const Extents& others) {
    Extents divisors;
    for (const Extent& size : others) {
        if (const auto same = std::ranges::find(given, size); same != given.end() && !size.is(0)) {
            given.erase(same);
        } else {
            divisors.push_back(size);
        }
    }
    const Extent total = product(given);
    const Extent divisor = product(divisors);
    if (divisor.is(0)) {
        return Extent::unknown();
    }
    const Extent rest = divide_down(total, divisor);
    at.require({Constraint::Kind::Equal, rest * divisor, total});
    return rest;
}

}  // namespace

void infer_same_shape(Inference& at) {
    at.results[0].shape = at.fact(0).shape;
}

void infer_identity(Inference& at) {
    at.results[0] = at.fact(0);
}

void infer_call(Inference& at) {
    std::vector<Fact> outputs = at.solve_body(0, at.facts_from(0));
    outputs.resize(at.results.size());
    at.results = std::move(outputs);
    at.repeats_body(1);
}

Fact chosen(const Extent& condition, const Fact& if_true, const Fact& if_false) {
    if (condition.number()) {
        return condition.is(0) ? if_false : if_true;
    }
    Fact fact = either(if_true, if_false);
    for (std::int64_t axis = 0; !condition.rests_on_data() && axis < fact.rank(); ++axis) {
        (*fact.shape)[axis] = select(condition, (*if_true.shape)[axis], (*if_false.shape)[axis]);
    }
    return fact;
}

void infer_branches(Inference& at) {
    const Extent condition = at.scalar(0);
    const std::vector<Fact> if_true = at.solve_body(0, at.facts_from(1), visit_if(condition));
    const Extent cost_if_true = at.body_multiply_adds;
    const std::vector<Fact> if_false = at.solve_body(1, at.facts_from(1), visit_if(is_equal(condition, 0)));
    at.multiply_adds = select(condition, cost_if_true, at.body_multiply_adds);
    at.body_runs = {select(condition, 1, 0), select(condition, 0, 1)};
    for (std::size_t output = 0; output < at.results.size(); ++output) {
        at.results[output] = chosen(condition, if_true.at(output), if_false.at(output));
    }
}

Extents part_of(const Extents& shape, std::int64_t first, std::int64_t last) {
    const std::int64_t rank = std::ssize(shape);
    const std::int64_t begin = first < 0 ? first + rank : first;
    const std::int64_t end = last < 0 ? last + rank : std::min(last, rank);
    if (begin < 0 || begin > end) {
        throw Undetermined();
    }
    return {shape.begin() + begin, shape.begin() + end};
}

Extents joined(Extents front, const Extents& back) {
    front.insert(front.end(), back.begin(), back.end());
    return front;
}

Integers first_axes(std::int64_t count) {
    Integers axes(static_cast<std::size_t>(std::clamp<std::int64_t>(count, 0, kHighestRank)));
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

Extents broadcast_inputs(Inference& at) {
    Extents shape;
    for (std::size_t input = 0; input < at.input_count(); ++input) {
        if (at.has(input)) {
            shape = at.broadcast(shape, at.shape(input));
        }
    }
    return shape;
}

void map_contents(Inference& at, Extent (*compute)(const Extents& operands)) {
    Fact& result = at.results[0];
    for (std::size_t input = 0; input < at.input_count(); ++input) {
        if (!at.has(input) || !at.fact(input).contents || !result.shape) {
            return;
        }
    }
    const std::int64_t count = product(*result.shape).number().value_or(INT64_MAX);
    Extents contents;
    for (std::int64_t index = 0; count <= kLongestContents && index < count; ++index) {
        Extents operands;
        for (std::size_t input = 0; input < at.input_count(); ++input) {
            const Extents& given = *at.fact(input).contents;
            if (given.size() != 1 && std::ssize(given) != count) {
                return;
            }
            operands.push_back(given[given.size() == 1 ? 0 : index]);
        }
        contents.push_back(compute(operands));
    }
    if (std::ssize(contents) == count) {
        result.contents = std::move(contents);
    }
}

void cast_contents(Inference& at, DType dtype) {
    const Fact& given = at.fact(0);
    Fact& result = at.results[0];
    result.source = given.source;
    if (dtype == DType::Bool) {
        return map_contents(at, [](const Extents& operands) { return select(operands[0], 1, 0); });
    }
    const auto survives = [&](const Extent& element) {
        const int bits = is_float(dtype) ? 24 : dtype_bits(dtype) - 1;
        const bool is_in_range =
            element.number() && std::abs(static_cast<double>(element.constant())) < std::ldexp(1, bits);
        const bool is_wide = dtype_bits(dtype) >= 32;
        const bool keeps_sign = !is_unsigned_integer(dtype) || element.is_nonnegative();
        if (dtype == DType::Int64 || dtype == given.dtype) {
            return true;
        }
        return keeps_sign && (element.number() ? is_in_range && (is_wide || !is_float(dtype)) : is_wide);
    };
    if (given.contents && std::ranges::all_of(*given.contents, survives)) {
        result.contents = given.contents;
    }
    result.counts_up = given.counts_up;
}

void fill_contents(Inference& at, const Extent& element) {
    Fact& result = at.results[0];
    const auto count = result.shape ? product(*result.shape).number() : std::nullopt;
    if (!element.rests_on_data() && count >= 0 && count <= kLongestContents) {
        result.contents = Extents(*count, element);
    }
}

Extent total_of(const Fact& counts) {
    return counts.contents ? sum(*counts.contents) : Extent::unknown();
}

Extents part_sizes(const Inference& at, std::size_t input) {
    const bool is_long_list = at.fact(input).data && !at.fact(input).contents;
    return is_long_list ? extents_of(at.numbers(input)) : at.elements(input);
}

Extents reduced(const Extents& shape, const Integers& axes, bool keeps_axes) {
    std::vector<bool> is_reduced(shape.size());
    for (const std::int64_t axis : axes) {
        is_reduced[front_axis(axis, std::ssize(shape))] = true;
    }
    Extents result;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (!is_reduced[axis]) {
            result.push_back(shape[axis]);
        } else if (keeps_axes) {
            result.emplace_back(1);
        }
    }
    return result;
}

Extents reshaped(Inference& at, const std::optional<Extents>& shape, Extents wanted) {
    for (Extent& size : wanted) {
        size = size.rests_on_data() ? Extent::unknown() : size;
    }
    const auto free = std::ranges::find(wanted, Extent(-1));
    if (!shape || std::ranges::count(wanted, Extent(-1)) > 1) {
        return wanted;
    }
    if (free == wanted.end()) {
        at.same(product(*shape), product(wanted), "the numbers of elements before and after");
        return wanted;
    }
    *free = 1;
    const auto total = product(*shape).number();
    const auto divisor = product(wanted).number();
    *free = remaining(at, *shape, wanted);
    if (total && divisor > 0 && *total % *divisor != 0) {
        at.refuse(fmt::format("{} elements do not divide into parts of {}", *total, *divisor));
    }
    return wanted;
}

void concatenate(Inference& at, const std::vector<Fact>& parts, std::int64_t axis) {
    // Old exporters join an empty vector to arrays of any rank.
    const auto is_telling = [](const Fact& part) { return part.shape && *part.shape != Extents{0}; };
    const auto first = std::ranges::find_if(parts, is_telling);
    Extents shape = (first != parts.end() ? *first : parts.at(0)).shape.value_or(Extents());
    const std::size_t along = front_axis(axis, std::ssize(shape));
    shape[along] = 0;
    std::optional<Extents> contents = along == 0 ? std::optional(Extents()) : std::nullopt;
    for (const Fact& part : parts) {
        if (is_telling(part) && part.rank() != std::ssize(shape)) {
            at.refuse(fmt::format("the parts have {} and {} axes", shape.size(), part.rank()));
        }
        for (std::size_t other = 0; is_telling(part) && other < shape.size(); ++other) {
            if (other != along && !(*part.shape)[along].is(0)) {
                shape[other] = at.same(shape[other], (*part.shape)[other], fmt::format("the sizes of axis {}", other));
            }
        }
        if (is_telling(part) || !part.shape) {
            shape[along] = shape[along] + (part.shape ? (*part.shape)[along] : Extent::unknown());
        }
        const std::int64_t length = part.rank() == 1 ? part.shape->front().number().value_or(-1) : -1;
        if (contents && (part.contents || length >= 0) && length <= kLongestContents - std::ssize(*contents)) {
            Extents unknown(part.contents ? 0 : length);
            std::ranges::generate(unknown, Extent::any_integer);
            contents = joined(*contents, part.contents.value_or(unknown));
        } else {
            contents.reset();
        }
    }
    at.set(shape);
    if (std::ranges::any_of(parts, [](const Fact& part) { return part.contents.has_value(); })) {
        at.results[0].contents = std::move(contents);
    }
}

Extents matrix_product(Inference& at, const Extents& left, const Extents& right) {
    if (left.empty() || right.empty()) {
        throw Undetermined();
    }
    const auto batch_of = [](const Extents& shape) { return shape.size() > 2 ? part_of(shape, 0, -2) : Extents(); };
    const Extent inner = at.same(left.back(), right[right.size() > 1 ? right.size() - 2 : 0], "the inner sizes");
    Extents shape = at.broadcast(batch_of(left), batch_of(right));
    if (left.size() > 1) {
        shape.push_back(left[left.size() - 2]);
    }
    if (right.size() > 1) {
        shape.push_back(right.back());
    }
    at.multiply_adds = product(shape) * inner;
    return shape;
}

}  // namespace opscope::dialects
