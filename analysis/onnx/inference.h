#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "graph/model.h"

// What the rules of type and shape inference work with.
namespace opscope::onnx {

using Dims = std::vector<Dim>;

/// One element of a small integer tensor: a number, the size of a named axis, or unknown.
struct Element {
    std::optional<std::int64_t> number;
    std::string symbol;

    static Element of(const Dim& dim) { return {dim.known() ? std::optional(dim.size) : std::nullopt, dim.symbol}; }
    Dim as_dim() const { return number ? Dim{std::max<std::int64_t>(*number, -1)} : Dim{-1, symbol}; }
};

/// What is known of a value. Contents let shape arithmetic be followed into a Reshape.
struct Fact {
    Type type;
    std::optional<std::vector<Element>> contents;
    std::shared_ptr<const Array> data;
};

Fact fact_of(std::shared_ptr<const Array> data);

/// One node under inference. A rule may throw wherever something is unknown or senseless, as `dims` does
/// for an unknown rank and `at` for a bad axis; the results then keep what was set so far.
struct Inference {
    const Node& node;
    std::vector<const Fact*> inputs;  ///< null where left out
    std::vector<Fact> results;

    bool has(std::size_t input) const { return input < inputs.size() && inputs[input] != nullptr; }
    const Fact& fact(std::size_t input) const;
    const Dims& dims(std::size_t input) const { return fact(input).type.shape.value(); }
    const std::vector<Element>& contents(std::size_t input) const { return fact(input).contents.value(); }
    std::vector<std::int64_t> numbers(std::size_t input) const;
    /// An attribute in older opsets, an input in newer ones; absent when it is neither.
    std::optional<std::vector<std::int64_t>> numbers(std::string_view attribute, std::size_t input) const;
    /// The attribute `axis`, counted from the front.
    std::size_t axis(std::int64_t otherwise, std::size_t rank) const;

    void set(Dims shape, std::size_t output = 0);
    void set_all(const Dims& shape);
};

std::size_t front_axis(std::int64_t axis, std::size_t rank);
/// Unknown if the size is negative or absurd.
Dim sized(double size);
Dim product(std::span<const Dim> dims);
Dims broadcast(const Dims& first, const Dims& second);

using ShapeRule = void (*)(Inference&);
using ShapeRules = std::unordered_map<std::string_view, ShapeRule>;

/// Gives the rule to each of the ops that `names` lists, with spaces between.
void add_rule(ShapeRules& rules, std::string_view names, ShapeRule rule);

/// Ops that move or pick elements.
void add_layout_rules(ShapeRules& rules);
/// Ops that compute: elementwise, reductions, products, convolutions.
void add_math_rules(ShapeRules& rules);
void infer_elementwise(Inference& inference);

/// Sets the element types and kinds that depend on attributes, where the signature cannot tell them.
void infer_special_types(Inference& inference);

}  // namespace opscope::onnx
