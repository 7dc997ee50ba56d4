// Reductions, running sums, the softmax family and losses.
#include "exec/onnx/families.h"
#include "exec/onnx/indexing.h"
#include "exec/onnx/quantization.h"
#include "exec/ops/indexing.h"

namespace opscope::exec::onnx {
namespace {

using Op = ScalarOp;

/// Folds x over the node's axes. The result keeps the wide type in which it was accumulated.
Slot reduced(const Lowering& n, Op op, Slot x, bool keep_dims = false) {
    const DType dtype = n.b.dtype(x);
    Reduction how{.op = op, .result = arithmetic_type(dtype), .computed_axes = attribute_or_input(n, "axes", 1)};
    how.axes = n.attributes.flag("noop_with_empty_axes") ? Axes(Integers()) : Axes();
    how.keep_dims = keep_dims || n.attributes.flag("keepdims", true);
    how.allow_empty = is_float(dtype) || dtype == how.result;  // the extremes of int64 do not fit a narrower type
    return reduce(n.b, x, how);
}

using Function = Scalar (*)(Scalar);

/// after(fold(before(x))), where either function may be null.
Slot reduce_node(const Lowering& n, Op op, Function before = nullptr, Function after = nullptr) {
    const auto apply = [&](Function function, Slot x) {
        return function == nullptr
                   ? x
                   : map(n.b, {x}, [&](const Scalars& v) { return function(v[0].to(arithmetic_type(v[0].dtype()))); });
    };
    return cast(n.b, apply(after, reduced(n, op, apply(before, n.in(0)))), n.b.dtype(n.in(0)));
}

Scalar square(Scalar x) {
    return x * x;
}

Slot log_sum_exp(const Lowering& n) {
    Builder& b = n.b;
    const Slot shift = map(b, {reduced(n, Op::Max, n.in(0), true)},
                           [](const Scalars& v) { return select(is_inf(v[0]), v[0].like(0), v[0]); });
    const Slot sums = reduced(n, Op::Add, map(b, {n.in(0), shift}, [](const Scalars& v) { return exp(v[0] - v[1]); }));
    return map(b, {sums, reshape_like(b, shift, sums)},
               [&](const Scalars& v) { return (log(v[0]) + v[1]).to(b.dtype(n.in(0))); });
}

Slot arg_extreme(const Lowering& n, Op op) {
    return arg_reduce(n.b, n.in(0), op, Integers{n.attributes.integer("axis", 0)}, n.attributes.flag("keepdims", true),
                      n.attributes.flag("select_last_index"));
}

Tensor reversed(Call& call) {
    return call.in(0).reversed(call.in(1).integer());
}

/// Moves input 0 one place along the axis, and puts input 1 first.
void run_delay(Call& call) {
    const Tensor& x = call.in(0);
    const int axis = checked_axis(call.in(2).integer(), x.rank());
    const Tensor& result = call.out(0, x.dtype(), x.shape());
    if (const std::int64_t size = x.shape()[axis]; size > 0) {
        call.assign(result.sliced(axis, 0, 1), call.in(1));
        call.assign(result.sliced(axis, 1, size - 1), x.sliced(axis, 0, size - 1));
    }
}

Slot cumulative(const Lowering& n, Op op) {
    Builder& b = n.b;
    const Slot axis = n.in(1);
    const auto directed = [&](Slot x) { return n.attributes.flag("reverse") ? view(b, x, {axis}, reversed) : x; };
    Slot x = directed(n.in(0));
    if (n.attributes.flag("exclusive")) {
        x = b.emit({"delay", Affinity::Anywhere, {Use::Data, Use::Data, Use::Host}, run_delay},
                   {x, b.number(b.dtype(x), op == Op::Mul ? 1 : 0), axis}, b.dtype(x));
    }
    return directed(accumulate(b, x, op, axis));
}

/// Before opset 13 these ops work on all axes from the given one on.
template <class Apply>
Slot along_softmax_axis(const Lowering& n, const Apply& apply) {
    if (n.node.opset >= 13) {
        return apply(n.in(0), n.attributes.integer("axis", -1));
    }
    return reshape_like(n.b, apply(flatten(n.b, n.in(0), n.attributes.integer("axis", 1)), 1), n.in(0));
}

Slot softmax_node(const Lowering& n) {
    return along_softmax_axis(
        n, [&](Slot x, std::int64_t axis) { return softmax(n.b, x, Integers{axis}, n.node.op == "LogSoftmax"); });
}

/// Its attribute `opset` is that of the Softmax that it replaced.
Slot quantized_softmax(const Lowering& n) {
    Builder& b = n.b;
    const Slot x = real_values(b, {n.in(0), n.in(1), n.optional(2)});
    const bool flattens = n.attributes.at("opset").as_integer() < 13;
    const std::int64_t axis = n.attributes.integer("axis", -1);
    const Slot weights =
        flattens ? reshape_like(b, softmax(b, flatten(b, x, axis), Integers{1}), x) : softmax(b, x, Integers{axis});
    return map(b, {weights, n.in(3), n.in(4)}, [](const Scalars& v) {
        const Scalar steps = compute(Op::Floor, {1 / v[1]});  // ONNX Runtime takes a whole number of them
        return saturate(round_even(v[0] * steps) + v[2].to(DType::Float32), v[2].dtype());
    });
}

Slot hardmax(const Lowering& n) {
    Builder& b = n.b;
    return along_softmax_axis(n, [&](Slot x, std::int64_t axis) {
        const Slot positions = align(b, positions_along(b, x, axis), x, axis);
        return map(b, {positions, arg_reduce(b, x, Op::Max, Integers{axis}, true)},
                   [&](const Scalars& v) { return equal(v[0], v[1]).to(b.dtype(x)); });
    });
}

Slot likelihood_loss(const Lowering& n, Slot logarithms) {
    Builder& b = n.b;
    const DType work = b.dtype(logarithms);
    const Slot ignored = b.integer(n.attributes.integer("ignore_index", std::numeric_limits<std::int64_t>::min()));
    const Slots targets = map_many(b, {n.in(1), ignored}, [](const Scalars& v) {
        const Scalar counts = ~equal(v[0], v[1]);
        return Scalars{select(counts, v[0], v[0].like(0)), counts};
    });
    const Slot picked = squeeze(b, gather_elements(b, logarithms, expand_dims(b, targets[0], {1}), 1), {1});
    const Slot weights = n.optional(2) ? take(b, cast(b, n.in(2), work), targets[0], 0) : b.number(work, 1);
    const Slots terms = map_many(b, {picked, weights, targets[1]}, [](const Scalars& v) {
        return Scalars{select(v[2], -v[0] * v[1], v[0].like(0)), select(v[2], v[1], v[0].like(0))};
    });
    const auto total = [&](Slot x) { return fold(b, Op::Add, x, {}, false); };
    const int how = choice(n, "reduction", "mean sum none");
    const Slot loss = how == 2 ? terms[0] : total(terms[0]);
    return cast(b, how == 0 ? map(b, Op::Div, {loss, total(terms[1])}) : loss, b.dtype(n.in(0)));
}

}  // namespace

void add_reductions(Converters& all) {
    all.add("ReduceSum", [](const Lowering& n) { return reduce_node(n, Op::Add); });
    all.add("ReduceProd", [](const Lowering& n) { return reduce_node(n, Op::Mul); });
    all.add("ReduceMax", [](const Lowering& n) { return reduce_node(n, Op::Max); });
    all.add("ReduceMin", [](const Lowering& n) { return reduce_node(n, Op::Min); });
    all.add("ReduceL1", [](const Lowering& n) { return reduce_node(n, Op::Add, magnitude); });
    all.add("ReduceL2", [](const Lowering& n) { return reduce_node(n, Op::Add, square, square_root); });
    all.add("ReduceSumSquare", [](const Lowering& n) { return reduce_node(n, Op::Add, square); });
    all.add("ReduceLogSum", [](const Lowering& n) { return reduce_node(n, Op::Add, nullptr, log); });
    all.add("ReduceLogSumExp", log_sum_exp);
    all.add("ReduceMean", [](const Lowering& n) {
        return cast(n.b, sums_to_means(n.b, reduced(n, Op::Add, n.in(0)), n.in(0)), n.b.dtype(n.in(0)));
    });
    all.add("ArgMax", [](const Lowering& n) { return arg_extreme(n, Op::Max); });
    all.add("ArgMin", [](const Lowering& n) { return arg_extreme(n, Op::Min); });
    all.add("CumSum", [](const Lowering& n) { return cumulative(n, Op::Add); });
    all.add("CumProd", [](const Lowering& n) { return cumulative(n, Op::Mul); });
    all.add("Softmax LogSoftmax", softmax_node);
    all.add("com.microsoft.QLinearSoftmax", quantized_softmax);
    all.add("Hardmax", hardmax);
    all.add("NegativeLogLikelihoodLoss", [](const Lowering& n) { return likelihood_loss(n, widen(n.b, n.in(0))); });
    all.add("SoftmaxCrossEntropyLoss", [](const Lowering& n) {
        const Slot logarithms = softmax(n.b, widen(n.b, n.in(0)), Integers{1}, true);
        return Slots{likelihood_loss(n, logarithms), cast(n.b, logarithms, n.b.dtype(n.in(0)))};
    });
}

}  // namespace opscope::exec::onnx
