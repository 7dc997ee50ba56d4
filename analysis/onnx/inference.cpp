#include "analysis/onnx/inference.h"

#include <algorithm>
#include <stdexcept>

#include "base/text.h"

namespace opscope::onnx {

constexpr std::size_t kHighestRank = 64;

Fact fact_of(std::shared_ptr<const Array> data) {
    constexpr std::int64_t kMostElements = 64;
    Fact fact{data->type()};
    if (data->is_numeric() && !is_float(data->dtype()) && data->size() <= kMostElements) {
        fact.contents.emplace();
        for (const std::int64_t number : data->integers()) {
            fact.contents->push_back({number});
        }
    }
    fact.data = std::move(data);
    return fact;
}

const Fact& Inference::fact(std::size_t input) const {
    if (!has(input)) {
        throw std::out_of_range("no such input");
    }
    return *inputs[input];
}

std::vector<std::int64_t> Inference::numbers(std::size_t input) const {
    std::vector<std::int64_t> values;
    for (const Element& element : contents(input)) {
        values.push_back(element.number.value());
    }
    return values;
}

std::optional<std::vector<std::int64_t>> Inference::numbers(std::string_view attribute, std::size_t input) const {
    if (node.attributes.has(attribute)) {
        return node.attributes.integers(attribute);
    }
    return has(input) ? std::optional(numbers(input)) : std::nullopt;
}

std::size_t Inference::axis(std::int64_t otherwise, std::size_t rank) const {
    return front_axis(node.attributes.integer("axis", otherwise), rank);
}

void Inference::set(Dims shape, std::size_t output) {
    if (output < results.size() && shape.size() <= kHighestRank) {
        results[output].type.shape = std::move(shape);
    }
}

void Inference::set_all(const Dims& shape) {
    for (std::size_t output = 0; output < results.size() && shape.size() <= kHighestRank; ++output) {
        set(shape, output);
    }
}

std::size_t front_axis(std::int64_t axis, std::size_t rank) {
    const auto count = static_cast<std::int64_t>(rank);
    if (axis < -count || axis >= count) {
        throw std::out_of_range("no such axis");
    }
    return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

Dim sized(double size) {
    return {size >= 0 && size < 0x1p52 ? static_cast<std::int64_t>(size) : -1};
}

Dim product(std::span<const Dim> dims) {
    Dim total{1};
    for (const Dim& dim : dims) {
        if (total.size == 1 || dim.size == 1) {
            total = total.size == 1 ? dim : total;
        } else {
            total = total.known() && dim.known() ? sized(1.0 * total.size * dim.size) : Dim();
        }
    }
    return total;
}

Dims broadcast(const Dims& first, const Dims& second) {
    Dims shape = first.size() >= second.size() ? first : second;
    const Dims& shorter = first.size() >= second.size() ? second : first;
    for (std::size_t at = 0; at < shorter.size(); ++at) {
        Dim& dim = shape[shape.size() - shorter.size() + at];
        const Dim& other = shorter[at];
        if (dim.size == 1 || (other.known() && other.size != 1)) {
            dim = other;
        } else if (!dim.known() && other.size != 1 && dim != other) {
            dim = {};
        }
    }
    return shape;
}

void add_rule(ShapeRules& rules, std::string_view names, ShapeRule rule) {
    for (const std::string_view name : split(names, ' ')) {
        rules[name] = rule;
    }
}

}  // namespace opscope::onnx
