#include "dialects/shapes/inference.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "dialects/dialect.h"
#include "dialects/shapes/solver.h"
#include "dialects/signature.h"

namespace opscope::dialects {

std::size_t front_axis(std::int64_t axis, std::int64_t rank) {
    if (axis < -rank || axis >= rank) {
        throw Undetermined();
    }
    return static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
}

std::int64_t number_of(const Extent& extent) {
    if (!extent.number()) {
        throw Undetermined();
    }
    return extent.constant();
}

Inference::Inference(const Model& in_model, const Graph& in_graph, const Node& of_node, std::vector<const Fact*> inputs,
                     std::size_t result_count, Solver* solver)
    : model(in_model),
      graph(in_graph),
      node(of_node),
      definition(definition_of(model, graph, node)),
      attributes(node.attributes),
      results(result_count),
      inputs_(std::move(inputs)),
      input_count_(node.explicit_inputs().size()),
      solved_(node.bodies.size()),
      solver_(solver) {}

void Inference::apply_signature(const TypeSignature& signature) {
    std::vector<DType> given;
    for (std::size_t input = 0; input < input_count_; ++input) {
        given.push_back(has(input) ? fact(input).dtype : DType::Unknown);
    }
    for (std::size_t output = 0; output < results.size(); ++output) {
        results[output].dtype = signature.result_dtype(given, output);
    }
}

void Inference::run() {
    if (definition.signature != nullptr) {
        apply_signature(*definition.signature);
    }
    const auto give_up = [&] {
        const bool has_cluster = std::ranges::any_of(node.bodies, &Body::is_cluster);
        if ((definition.kind == OpKind::LinearAlgebra || has_cluster) && multiply_adds.is(0)) {
            multiply_adds = Extent::unknown();
        }
    };
    try {
        if (definition.infer != nullptr && !results.empty()) {
            definition.infer(*this);
        } else {
            give_up();
        }
    } catch (const Undetermined&) {
        give_up();
    } catch (const std::out_of_range&) {
        give_up();
    } catch (const InputError&) {
        give_up();  // an attribute has the wrong kind, which a run will explain
    }
}

bool Inference::has(std::size_t input) const {
    return input < input_count_ && inputs_[input] != nullptr && inputs_[input]->kind != TypeKind::None;
}

const Fact& Inference::fact(std::size_t input) const {
    if (!has(input)) {
        throw Undetermined();
    }
    return *inputs_[input];
}

const Extents& Inference::shape(std::size_t input) const {
    if (!fact(input).shape) {
        throw Undetermined();
    }
    return *fact(input).shape;
}

Extent Inference::size(std::size_t input, std::int64_t axis) const {
    return fact(input).shape ? shape(input)[front_axis(axis, rank(input))] : Extent::unknown();
}

Extents Inference::elements(std::size_t input) const {
    if (fact(input).contents) {
        return *fact(input).contents;
    }
    Extents unknown(front_axis(number_of(product(shape(input))), kLongestContents + 1));
    std::ranges::generate(unknown, Extent::any_integer);
    return unknown;
}

Extent Inference::scalar(std::size_t input) const {
    const std::optional<Extents>& contents = fact(input).contents;
    return contents && contents->size() == 1 ? contents->front() : Extent::any_integer();
}

Integers Inference::numbers(std::size_t input) const {
    Integers values;
    if (const auto& data = fact(input).data; data && data->is_numeric()) {
        return data->integers();
    }
    std::ranges::transform(elements(input), std::back_inserter(values), number_of);
    return values;
}

std::vector<double> Inference::reals(std::size_t input) const {
    if (const auto& data = fact(input).data; data && data->is_numeric() && data->size() <= kLongestContents) {
        return Attribute(*data).as_reals();
    }
    std::vector<double> values;
    std::ranges::transform(elements(input), std::back_inserter(values), number_of);
    return values;
}

std::optional<Extents> Inference::elements(std::string_view attribute, std::size_t input) const {
    if (attributes.has(attribute)) {
        return extents_of(attributes.integers(attribute));
    }
    return has(input) ? std::optional(elements(input)) : std::nullopt;
}

std::optional<Integers> Inference::numbers(std::string_view attribute, std::size_t input) const {
    if (attributes.has(attribute)) {
        return attributes.integers(attribute);
    }
    return has(input) ? std::optional(numbers(input)) : std::nullopt;
}

std::int64_t Inference::integer(std::string_view attribute) const {
    const Attribute* value = definition.attribute(node, attribute);
    if (value == nullptr) {
        throw Undetermined();
    }
    return value->as_integer();
}

std::string Inference::text(std::string_view attribute) const {
    const Attribute* value = definition.attribute(node, attribute);
    return value != nullptr ? value->as_text() : "";
}

void Inference::set(Extents result_shape, std::size_t output) {
    if (output >= results.size() || std::ssize(result_shape) > kHighestRank) {
        return;
    }
    for (Extent& size : result_shape) {
        const bool is_absurd = size.number() && size.constant() < 0;
        size = is_absurd || size.rests_on_data() ? Extent::unknown() : size.as_size();
    }
    results[output].shape = std::move(result_shape);
}

void Inference::set_all(const Extents& result_shape) {
    set(result_shape);
    for (std::size_t output = 1; output < results.size(); ++output) {
        results[output].shape = results[0].shape;
    }
}

void Inference::set_dtype(DType dtype, std::size_t output) {
    if (output < results.size()) {
        results[output].dtype = dtype;
    }
}

void Inference::keep_elements(std::size_t input) {
    results[0].contents = fact(input).contents;
    results[0].source = fact(input).source;
    results[0].counts_up = fact(input).counts_up;
}

std::int64_t Inference::declared_rank(std::size_t output) const {
    const ValueId id = node.outputs.at(output);
    const std::int64_t declared = id != kNone ? graph.values[id].type.rank() : -1;
    if (declared < 0 || declared > kHighestRank) {
        throw Undetermined();
    }
    return declared;
}

Extents Inference::recorded_shape() const {
    declared_rank();
    const Type& type = graph.values[node.outputs[0]].type;
    return solver_ != nullptr ? solver_->recorded_shape(type) : *fact_of(type).shape;
}

void Inference::note_mismatch(std::string why) {
    if (mismatch.empty()) {
        mismatch = std::move(why);
    }
}

void Inference::refuse(std::string why) {
    note_mismatch(std::move(why));
    throw Undetermined();
}

void Inference::require(Constraint constraint) {
    if (solver_ != nullptr) {
        solver_->require(std::move(constraint));
    }
}

Extent Inference::same(const Extent& first, const Extent& second, std::string_view what) {
    if (first == second) {
        return first;
    }
    require({Constraint::Kind::Equal, first, second});
    if (first.number() && second.number()) {
        note_mismatch(fmt::format("{} are {} and {}", what, first.constant(), second.constant()));
        return Extent::unknown();  // so that one mistake gives one finding
    }
    const Atom* atom = first.sole_atom();
    const bool is_nameless = atom != nullptr && atom->serial != 0;
    const bool second_has_a_name = is_nameless && !second.text().empty();
    return second.number() || second_has_a_name ? second : first;
}

Extents Inference::same(const Extents& first, const Extents& second, std::string_view what) {
    if (first.size() != second.size()) {
        throw Undetermined();
    }
    Extents joint;
    for (std::size_t axis = 0; axis < first.size(); ++axis) {
        joint.push_back(same(first[axis], second[axis], what));
    }
    return joint;
}

Extent Inference::broadcast(const Extent& first, const Extent& second) {
    if (first == second || first.is(1) || second.is(1)) {
        return first.is(1) ? second : first;
    }
    if (!dialect_of(model).broadcasts_open_axes || (first.number() && second.number())) {
        return same(first, second, "sizes that must be equal or 1");
    }
    require({Constraint::Kind::Broadcast, first, second});
    return broadcast_extent(first, second);
}

Extents Inference::broadcast(const Extents& first, const Extents& second) {
    Extents joint = first;
    if (second.size() > joint.size()) {
        joint.insert(joint.begin(), second.size() - joint.size(), 1);
    }
    for (std::size_t back = 1; back <= second.size(); ++back) {
        Extent& size = joint[joint.size() - back];
        size = broadcast(size, second[second.size() - back]);
    }
    return joint;
}

void Inference::require_rank(std::size_t input, std::int64_t wanted) {
    if (fact(input).shape && rank(input) != wanted) {
        refuse(fmt::format("{} must have {} axes, not {}", definition.input_name(input), wanted, rank(input)));
    }
}

void Inference::indexes(const Fact& indices, const Extent& axis) {
    if (indices.counts_up && indices.shape) {
        // As in x[arange(n), labels], a range is meant to cover its axis.
        require({Constraint::Kind::Equal, product(*indices.shape), axis, false});
        require({Constraint::Kind::AtLeast, axis, product(*indices.shape)});
    }
    if (InputNeeds* needs = solver_ != nullptr ? solver_->needs_of(indices) : nullptr) {
        needs->indexed_axes.push_back(axis);
    }
}

void Inference::needs_positive_definite(std::size_t input) {
    if (InputNeeds* needs = solver_ != nullptr ? solver_->needs_of(fact(input)) : nullptr) {
        needs->positive_definite = true;
    }
}

void Inference::takes_fixed_part() {
    InputNeeds* needs = solver_ != nullptr ? solver_->needs_of(fact(0)) : nullptr;
    if (needs != nullptr && graph.producer(node.inputs[0]) == nullptr) {
        ++needs->fixed_parts;
    }
}

void Inference::repeats_body(const Extent& times) {
    body_runs = {times};
    multiply_adds = body_multiply_adds * times;
}

std::vector<Fact> Inference::facts_from(std::size_t first) const {
    std::vector<Fact> facts;
    for (std::size_t input = first; input < input_count_; ++input) {
        facts.push_back(inputs_[input] != nullptr ? *inputs_[input] : Fact());
    }
    return facts;
}

bool Inference::may_try_bodies() const {
    return solver_ != nullptr && solver_->may_try_bodies();
}

std::vector<Fact> Inference::solve_body(std::size_t body, std::vector<Fact> arguments, Visit visit) {
    const Body& use = node.bodies.at(body);
    const Graph& inner = model.graph_of(use);
    if (solver_ == nullptr) {
        std::vector<Fact> declared;
        for (const ValueId output : inner.outputs) {
            declared.push_back(fact_of(inner.values[output].type));
        }
        return declared;
    }
    std::size_t capture = input_count_;
    for (std::size_t before = 0; before < body; ++before) {
        capture += node.bodies[before].captures;
    }
    arguments.resize(inner.inputs.size() - use.captures);
    for (; arguments.size() < inner.inputs.size(); ++capture) {
        arguments.push_back(inputs_[capture] != nullptr ? *inputs_[capture] : Fact());
    }
    solved_[body] = solved_[body] || visit != Visit::Trial;
    return solver_->solve_body(body, std::move(arguments), visit, body_multiply_adds);
}

}  // namespace opscope::dialects
