// The softmax family, cross-entropy and batch normalisation.
#include "exec/ops/elementwise.h"
#include "exec/ops/indexing.h"
#include "exec/ops/shape.h"
#include "exec/theano/converters.h"

namespace opscope::exec {
namespace {

/// Theano's ops have no axis and mean the last; cuDNN's have a mode.
Axes softmax_axes(const Lowering& n) {
    if (n.attributes.has("mode")) {
        return n.attributes.text("mode") == "channel" ? Integers{1} : Integers{1, 2, 3};
    }
    return n.attributes.has("axis") || n.model.producer.starts_with("aesara") ||
                   n.model.producer.starts_with("pytensor")
               ? axes_of(n)
               : Integers{-1};
}

bool is_logarithmic(const Lowering& n) {
    return n.node.op.ends_with("LogSoftmax") || n.attributes.text("algo") == "log";
}

Slot convert_softmax_gradient(const Lowering& n) {
    const Reduction total{ScalarOp::Add, softmax_axes(n), true};
    if (is_logarithmic(n)) {
        return map(n.b, {n.in(0), n.in(1), reduce(n.b, n.in(0), total)},
                   [](const Scalars& v) { return v[0] - exp(v[1]) * v[2]; });
    }
    const Slot weighted = map(n.b, ScalarOp::Mul, {n.in(0), n.in(1)});
    return map(n.b, {weighted, n.in(1), reduce(n.b, weighted, total)},
               [](const Scalars& v) { return v[0] - v[1] * v[2]; });
}

/// Selects one element in each row. Theano's first GPU back end holds even labels as float32.
std::vector<Index> labelled(Builder& b, Slot matrix, Slot labels) {
    const Slot fits = map(b, ScalarOp::Equal, {dimension(b, matrix, 0), dimension(b, labels, 0)});
    const Slot whole = is_float(b.dtype(labels)) ? cast(b, labels, DType::Int64) : labels;
    return {Index::array(positions_along(b, matrix, 0)),
            Index::array(check(b, whole, {fits}, "there is not one label for each row"))};
}

Slot negative_log(Builder& b, Slot x) {
    return map(b, {x}, [](const Scalars& v) { return -log(v[0]); });
}

Slots convert_softmax_cross_entropy(const Lowering& n) {
    const Slot scores = map(n.b, ScalarOp::Add, {n.in(0), n.in(1)});
    const Slot best = arg_reduce(n.b, scores, ScalarOp::Max, Integers{1});
    const Slot logarithms = softmax(n.b, scores, Integers{1}, true);
    const Slot loss = map(n.b, ScalarOp::Neg, {index(n.b, logarithms, labelled(n.b, logarithms, n.in(2)))});
    return {loss, map(n.b, ScalarOp::Exp, {logarithms}), best};
}

Slot convert_softmax_cross_entropy_gradient(const Lowering& n) {
    const Slot scaled = map(n.b, ScalarOp::Mul, {n.in(1), expand_dims(n.b, n.in(0), {-1})});
    return update(n.b, scaled, labelled(n.b, n.in(1), n.in(2)), map(n.b, ScalarOp::Neg, {n.in(0)}), ScalarOp::Add);
}

Slot convert_cross_entropy_gradient(const Lowering& n) {
    const std::vector<Index> labels = labelled(n.b, n.in(1), n.in(2));
    const Slot values = map(n.b, {n.in(0), index(n.b, n.in(1), labels)}, [](const Scalars& v) { return -v[0] / v[1]; });
    return update(n.b, zeros(n.b, n.output_dtype(), {shape_of(n.b, n.in(1))}), labels, values, ScalarOp::Assign);
}

/// Means over the axes that a batch normalisation names.
class BatchMeans {
public:
    explicit BatchMeans(const Lowering& n) : b_(n.b), axes_(n.attributes.integers("axes", {0})) {
        for (int axis = 2; n.attributes.text("mode") == "spatial" && axis < n.rank(0); ++axis) {
            axes_.push_back(axis);
        }
        const Slot sizes = take(b_, shape_of(b_, n.in(0)), b_.integers(axes_), 0);
        count = cast(b_, reduce(b_, sizes, {ScalarOp::Mul}), n.output_dtype());
    }

    Slot sum(Slot x) const { return reduce(b_, x, {ScalarOp::Add, axes_, true}); }
    Slot mean(Slot x) const { return map(b_, ScalarOp::Div, {sum(x), count}); }

    Slot count;

private:
    Builder& b_;
    Integers axes_;
};

Scalar inverse_deviation(Scalar variance, Scalar epsilon) {
    return 1 / square_root(variance + epsilon.to(variance.dtype()));
}

/// Inputs: x, scale, bias, epsilon, the running factor, and optionally the running mean and variance.
Slots convert_batch_norm(const Lowering& n) {
    const BatchMeans batch(n);
    const Slot mean = batch.mean(n.in(0));
    const Slot centred = map(n.b, ScalarOp::Sub, {n.in(0), mean});
    const Slot variance = batch.mean(map(n.b, ScalarOp::Mul, {centred, centred}));
    const Slot inverse = map(n.b, {variance, n.in(3)}, [](const Scalars& v) { return inverse_deviation(v[0], v[1]); });
    Slots results{
        map(n.b, {centred, inverse, n.in(1), n.in(2)}, [](const Scalars& v) { return v[0] * v[1] * v[2] + v[3]; }),
        mean, inverse};
    if (!n.optional(5)) {
        return results;
    }
    return results + map_many(n.b, {n.in(4), n.in(5), n.in(6), mean, variance, batch.count}, [](const Scalars& v) {
               return Scalars{v[1] * (1 - v[0]) + v[3] * v[0], v[2] * (1 - v[0]) + v[5] / (v[5] - 1) * v[4] * v[0]};
           });
}

/// Inputs: x, the gradient, scale, mean and inverse deviation.
Slots convert_batch_norm_gradient(const Lowering& n) {
    const BatchMeans batch(n);
    const Slot normal = map(n.b, {n.in(0), n.in(3), n.in(4)}, [](const Scalars& v) { return (v[0] - v[1]) * v[2]; });
    const Slot by_scale = batch.sum(map(n.b, ScalarOp::Mul, {normal, n.in(1)}));
    const Slot by_bias = batch.sum(n.in(1));
    const Slot by_input = map(n.b, {n.in(1), normal, by_scale, by_bias, batch.count, n.in(2), n.in(4)},
                              [](const Scalars& v) { return (v[0] - (v[1] * v[2] + v[3]) / v[4]) * v[5] * v[6]; });
    return {by_input, by_scale, by_bias};
}

/// Inputs: x, scale, bias, mean, variance and epsilon.
Slot convert_batch_norm_inference(const Lowering& n) {
    return map(n.b, part(n.inputs, 0, 6),
               [](const Scalars& v) { return (v[0] - v[3]) * v[1] * inverse_deviation(v[4], v[5]) + v[2]; });
}

}  // namespace

void add_neural_converters(Converters& all) {
    all.add("Softmax LogSoftmax DnnSoftmax",
            [](const Lowering& n) { return softmax(n.b, n.in(0), softmax_axes(n), is_logarithmic(n)); });
    all.add("SoftmaxWithBias",
            [](const Lowering& n) { return softmax(n.b, map(n.b, ScalarOp::Add, n.inputs), Integers{-1}); });
    all.add("SoftmaxGrad DnnSoftmaxGrad", convert_softmax_gradient);
    all.add("CrossentropySoftmaxArgmax1HotWithBias", convert_softmax_cross_entropy);
    all.add("CrossentropySoftmax1HotWithBiasDx", convert_softmax_cross_entropy_gradient);
    all.add("CrossentropyCategorical1Hot",
            [](const Lowering& n) { return negative_log(n.b, index(n.b, n.in(0), labelled(n.b, n.in(0), n.in(1)))); });
    all.add("CrossentropyCategorical1HotGrad", convert_cross_entropy_gradient);
    all.add("AbstractBatchNormTrain DnnBatchNorm", convert_batch_norm);
    all.add("AbstractBatchNormTrainGrad DnnBatchNormGrad", convert_batch_norm_gradient);
    all.add("AbstractBatchNormInference DnnBatchNormInference", convert_batch_norm_inference);
}

}  // namespace opscope::exec
