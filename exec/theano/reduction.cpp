#include "base/text.h"
#include "dialects/theano/ops.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/indexing.h"
#include "exec/ops/shape.h"
#include "exec/ops/sort.h"
#include "exec/theano/converters.h"
#include "exec/theano/scalar_ops.h"

namespace opscope::exec {
namespace {

/// The value that a chain of casts starts from.
ValueId before_casts(const Graph& graph, ValueId value) {
    for (const Node* node = graph.producer(value); node != nullptr && node->op == "Cast" && node->inputs.size() == 1;
         node = graph.producer(value)) {
        value = node->inputs[0];
    }
    return value;
}

/// A Composite that computes `accumulator op f(element)` is a map with f, then a reduction with op.
Slot map_before_fused_reduction(const Lowering& n, const Graph& body, ScalarOp& op) {
    const Node* last = body.producer(before_casts(body, nth(body.outputs, 0)));
    const ValueId accumulator = part(body.inputs, 0, 2)[0];
    std::vector<ValueId> terms = last != nullptr ? last->inputs : std::vector<ValueId>();
    const auto removed = std::erase_if(terms, [&](ValueId term) { return before_casts(body, term) == accumulator; });
    const auto reads_accumulator = [&](const Node& node) { return std::ranges::count(node.inputs, accumulator) > 0; };
    if (removed != 1 || terms.size() != 1 || std::ranges::count_if(body.nodes, reads_accumulator) != 1) {
        fail("there is no kernel for a reduction with this Composite");
    }
    op = fold_named(last->op);
    return map(n.b, {n.in(0)}, [&](const Scalars& v) {
        return evaluate_scalar_graph(v[0].builder(), n.model, body, {v[0], v[0]}, terms)[0];
    });
}

Slot convert_reduce(const Lowering& n) {
    const std::string_view op = n.definition.op;
    const DType result = n.output_dtype();
    Reduction how{.axes = axes_of(n), .result = result};
    how.accumulator = parse_dtype(n.attributes.text("acc_dtype")).value_or(result);
    const std::string name = n.attributes.text("scalar_op", n.attributes.text("red_op", op));
    Slot x = n.in(0);
    if (n.attributes.has("pre_scalar_op")) {
        x = map(n.b, {x}, [&](const Scalars& v) {
            return n.node.body(BodyKind::Scalar) != nullptr
                       ? nth(evaluate_scalar_graph(v[0].builder(), n.model, n.body_graph(), v, n.body_graph().outputs),
                             0)
                       : apply_scalar_op(n.attributes.text("pre_scalar_op"), {}, v, v[0].dtype());
        });
    }
    if (name == "Composite") {
        x = map_before_fused_reduction(n, n.body_graph(), how.op);
    } else {
        how.op = fold_named(name);
    }
    if (op == "All" || op == "Any") {
        how.accumulator = DType::Bool;
    } else if (name.ends_with("WithoutZeros")) {
        // Zeros are skipped, and a line of nothing else gives zero.
        const Slot any = reduce(n.b, x, {ScalarOp::Or, how.axes, false, DType::Bool, DType::Bool});
        x = map(n.b, {x}, [](const Scalars& v) { return select(v[0], v[0], v[0].like(1)); });
        return map(n.b, ScalarOp::Mul, {reduce(n.b, x, how), any});
    } else if (op == "Mean") {
        const Slot count = reduce(n.b, map(n.b, {x}, [](const Scalars& v) { return v[0].like(1); }), how);
        return map(n.b, ScalarOp::Div, {reduce(n.b, x, how), count});
    }
    return reduce(n.b, x, how);
}

/// Theano 0.8 gives the axes as an input.
Axes argmax_axes(const Lowering& n) {
    return n.optional(1) ? Axes(n.b.constant_integers(n.in(1), "axis")) : axes_of(n);
}

Slots convert_max_and_argmax(const Lowering& n) {
    return {reduce(n.b, n.in(0), {ScalarOp::Max, argmax_axes(n)}),
            arg_reduce(n.b, n.in(0), ScalarOp::Max, argmax_axes(n))};
}

Slots convert_dnn_reduction(const Lowering& n) {
    const Slot result = convert_reduce(n);
    return {result, n.node.outputs.size() > 1
                        ? arg_reduce(n.b, n.in(0), fold_named(n.attributes.text("red_op")), axes_of(n))
                        : Slot()};
}

Slot convert_cumulative(const Lowering& n) {
    const bool multiplies = n.attributes.text("mode") == "mul" || contains(n.node.op, "Cumprod");
    const Slot x = cast(n.b, n.attributes.has("axis") ? n.in(0) : ravel(n.b, n.in(0)), n.output_dtype());
    return accumulate(n.b, x, multiplies ? ScalarOp::Mul : ScalarOp::Add, n.b.integer(n.attributes.integer("axis", 0)));
}

Slot sort_axis(const Lowering& n) {
    return n.optional(1) ? n.in(1) : n.b.integer(n.attributes.integer("axis", -1));
}

/// The order of the k results is left open by Theano; here the most extreme comes first.
Slots convert_top_k(const Lowering& n) {
    const int rank = n.rank(0);
    const int axis = checked_axis(n.attributes.integer("axis", -1), rank);
    const Slot k = n.in(1);
    const Slots order = {argsort(n.b, n.in(0), n.b.integer(axis), true), argsort(n.b, n.in(0), n.b.integer(axis))};
    const Slot largest = map(n.b, {k}, [](const Scalars& v) { return v[0] > 0; });
    std::vector<Index> first(static_cast<std::size_t>(axis));
    first.push_back(Index::slice({}, map(n.b, ScalarOp::Abs, {k})));
    const Slot indices = index(n.b, map(n.b, ScalarOp::Select, Slots{largest} + order), first);
    const Slot values = index(n.b, n.in(0), along_axis(n.b, indices, axis, rank));
    return n.attributes.flag("return_values", true) ? Slots{values, indices} : Slots{indices};
}

Slots convert_unique(const Lowering& n) {
    if (n.attributes.has("axis") && n.rank(0) != 1) {
        fail("there is no kernel for Unique along an axis");
    }
    const Slots all = unique(n.b, n.in(0));
    Slots results{all[0]};
    constexpr std::array kFlags{"return_index", "return_inverse", "return_counts"};
    for (std::size_t at = 0; at < kFlags.size(); ++at) {
        if (n.attributes.flag(kFlags[at])) {
            results.push_back(all[at + 1]);
        }
    }
    return results;
}

Slot convert_search_sorted(const Lowering& n) {
    const Slot sorted = n.optional(2) ? take(n.b, n.in(0), n.in(2), 0) : n.in(0);
    return search_sorted(n.b, sorted, n.in(1), n.attributes.text("side") == "right");
}

}  // namespace

ScalarOp fold_named(std::string_view name) {
    constexpr auto kFolds = std::to_array<std::pair<std::string_view, ScalarOp>>({
        {"add", ScalarOp::Add},
        {"sum", ScalarOp::Add},
        {"mean", ScalarOp::Add},
        {"mul", ScalarOp::Mul},
        {"prod", ScalarOp::Mul},
        {"mulwithoutzeros", ScalarOp::Mul},
        {"prodwithoutzeros", ScalarOp::Mul},
        {"maximum", ScalarOp::Max},
        {"max", ScalarOp::Max},
        {"minimum", ScalarOp::Min},
        {"min", ScalarOp::Min},
        {"and", ScalarOp::And},
        {"all", ScalarOp::And},
        {"or", ScalarOp::Or},
        {"any", ScalarOp::Or},
        {"xor", ScalarOp::Xor},
    });
    const OpDefinition* scalar = dialects::theano::find_scalar_op(name);
    const std::string lower = to_lower(scalar != nullptr ? scalar->name : name);
    const auto* found = std::ranges::find_if(kFolds, [&](const auto& fold) { return fold.first == lower; });
    if (found == kFolds.end()) {
        fail("there is no kernel that reduces with {}", quoted(name));
    }
    return found->second;
}

void add_reduction_converters(Converters& all) {
    all.add("CAReduce CAReduceDtype Sum Prod ProdWithoutZeros Max Min All Any Mean", convert_reduce);
    all.add("DnnReduction", convert_dnn_reduction);
    all.add("MaxAndArgmax", convert_max_and_argmax);
    all.add("Argmax", [](const Lowering& n) { return arg_reduce(n.b, n.in(0), ScalarOp::Max, argmax_axes(n)); });
    all.add("CumOp CumsumOp CumprodOp", convert_cumulative);
    all.add("SortOp", [](const Lowering& n) { return sort(n.b, n.in(0), sort_axis(n)); });
    all.add("ArgSortOp", [](const Lowering& n) { return argsort(n.b, n.in(0), sort_axis(n)); });
    all.add("TopKOp", convert_top_k);
    all.add("Unique", convert_unique);
    all.add("SearchsortedOp", convert_search_sorted);
}

}  // namespace opscope::exec
