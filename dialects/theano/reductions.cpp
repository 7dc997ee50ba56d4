// Reductions, running totals and sorting.
#include "dialects/binding.h"
#include "dialects/theano/ops.h"

namespace opscope::dialects::theano {
namespace {

/// None means all axes. Theano 0.8 gives them to an arg-max as an input.
void reduce(Inference& at) {
    const Integers axes = at.numbers("axis", 1).value_or(first_axes(at.rank(0)));
    at.set_all(reduced(at.shape(0), axes, false));
}

/// Graphs sum and multiply the sizes in a shape, and ask whether all of some comparisons hold.
void reduce_contents(Inference& at) {
    reduce(at);
    const OpDefinition* scalar = find_scalar_op(at.attributes.peek_text("scalar_op"));
    const std::string_view op = scalar != nullptr ? scalar->op : at.definition.op;
    const std::optional<Extents>& contents = at.fact(0).contents;
    if (!contents || at.results[0].rank() != 0 || is_float(at.fact(0).dtype) || at.attributes.has("pre_scalar_op")) {
        return;
    }
    const bool is_all = op == "All" || (op == "AND" && at.definition.op == "All");
    const bool is_any = op == "Any" || (op == "OR" && at.definition.op == "Any");
    std::optional<Extent> total;
    for (const Extent& element : *contents) {
        if (op == "Add" || op == "Sum") {
            total = total.value_or(0) + element;
        } else if (op == "Mul" || op == "Prod") {
            total = total.value_or(1) * element;
        } else if (op == "Minimum" || op == "Min" || is_all) {
            const Extent value = is_all ? select(element, 1, 0) : element;
            total = minimum(total.value_or(value), value);
        } else if (op == "Maximum" || op == "Max" || op == "MaxAndArgmax" || is_any) {
            const Extent value = is_any ? select(element, 1, 0) : element;
            total = maximum(total.value_or(value), value);
        }
    }
    if (total) {
        at.results[0].contents = Extents{*total};
    }
}

/// A formula takes the accumulator, then the element.
Binding bind_fold(const Node& node, const Graph& /*body*/) {
    Binding binding = bind_from(node, 0);
    binding.input_from = {kNone, 0};
    return binding;
}

/// Without an axis it works on the flattened array.
void running_total(Inference& at) {
    at.set(at.attributes.has("axis") ? at.shape(0) : Extents{product(at.shape(0))});
}

void sort(Inference& at) {
    keep_type(at);
    infer_same_shape(at);
}

void top_k(Inference& at) {
    Extents result = at.shape(0);
    result[front_axis(at.attributes.integer("axis", -1), at.rank(0))] = maximum(at.scalar(1), at.scalar(1) * -1);
    at.set_all(result);
}

void unique(Inference& at) {
    const Extent count = Extent::unknown();
    at.set_all({count});
    Extents values = at.attributes.has("axis") ? at.shape(0) : Extents{product(at.shape(0))};
    Extent& axis = values[front_axis(at.attributes.integer("axis", 0), std::ssize(values))];
    if (at.attributes.flag("return_inverse")) {
        const std::size_t output = at.attributes.flag("return_index") ? 2 : 1;
        at.set(at.declared_rank(output) == 1 ? Extents{axis} : at.shape(0), output);
    }
    axis = count;
    at.set(values);
}

void differences(Inference& at) {
    Extents result = at.shape(0);
    Extent& length = result[front_axis(at.attributes.integer("axis", -1), at.rank(0))];
    length = maximum(length - at.attributes.integer("n", 1), 0);
    at.set(result);
}

}  // namespace

void add_reductions(OpTable& all) {
    constexpr OpKind kKind = OpKind::Reduction;
    all.add("CAReduce CAReduceDtype", {kKind, reduce_contents, Trait::FoldsScalarOp, "", bind_fold});
    all.add("Sum Prod Max Min All Any MaxAndArgmax", {kKind, reduce_contents, {}, "", bind_fold});
    all.add("ProdWithoutZeros Mean DnnReduction Argmax", {kKind, reduce});
    all.add("CumOp CumsumOp CumprodOp", {kKind, running_total});
    all.add("SortOp", {kKind, sort, {}, "x axis"});
    all.add("ArgSortOp", {kKind, infer_same_shape, {}, "x axis"});
    all.add("TopKOp", {kKind, top_k, {}, "x k"});
    all.add("Unique", {kKind, unique});
    all.add("SearchsortedOp", {kKind, [](Inference& at) { at.set(at.shape(1)); }, {}, "sorted values sorter"});
    all.add("DiffOp", {kKind, differences});
}

}  // namespace opscope::dialects::theano
