#include "exec/onnx/scores.h"

#include <numbers>

#include "exec/ops/indexing.h"

namespace opscope::exec::onnx {

PostTransform post_transform_of(const Lowering& n) {
    const Attribute* given = n.attributes.find("post_transform");
    const std::int64_t code = given != nullptr && given->is_integer()
                                  ? given->as_integer()
                                  : choice(n, "post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT");
    if (code < 0 || code > static_cast<int>(PostTransform::Probit)) {
        fail("there is no kernel for post_transform {}", code);
    }
    return static_cast<PostTransform>(code);
}

Slot post_transform(Builder& b, Slot scores, PostTransform transform) {
    const auto is_zero = [](Scalar x) { return magnitude(x) < 1e-7; };
    switch (transform) {
        case PostTransform::None: return scores;
        case PostTransform::Softmax: return softmax(b, scores, Integers{1});
        case PostTransform::Logistic: return map(b, {scores}, [](const Scalars& v) { return sigmoid(v[0]); });
        case PostTransform::Probit:
            return map(b, {scores}, [](const Scalars& v) {
                return compute(ScalarOp::Erfinv, {v[0] * 2 - 1}) * std::numbers::sqrt2;
            });
        default: break;
    }
    const Slot others =
        map(b, {scores}, [&](const Scalars& v) { return select(is_zero(v[0]), v[0].like(-1e30), v[0]); });
    return softmax(b, others, Integers{1});
}

Slot samples(const Lowering& n, DType dtype) {
    return reshape_by(n.b, {cast(n.b, n.in(0), dtype)}, [](Call& call) {
        return Dims{call.in(0).rank() > 1 ? call.in(0).dim(0) : 1, call.in(0).dim(-1)};
    });
}

DType sample_type(const Lowering& n) {
    return n.b.dtype(n.in(0)) == DType::Float64 ? DType::Float64 : DType::Float32;
}

Array class_labels(const Lowering& n, std::string_view integers_attribute) {
    const std::vector<std::string> names = texts(n, "classlabels_strings");
    if (!names.empty()) {
        return Array::of_strings({std::ssize(names)}, names);
    }
    const Integers numbers = n.attributes.integers(integers_attribute);
    if (numbers.empty()) {
        fail("it has no class labels");
    }
    return Array::of_integers(DType::Int64, {std::ssize(numbers)}, numbers);
}

Slot look_up(Builder& b, const Array& table, Slot positions) {
    const bool is_text = table.dtype() == DType::String;
    const Slot found = take(b, is_text ? b.text(table) : b.constant(table), positions, 0);
    b.program()[found].is_text = is_text;
    return found;
}

Slot best_label(Builder& b, const Array& labels, Slot scores) {
    return look_up(b, labels, arg_reduce(b, scores, ScalarOp::Max, Integers{1}));
}

Slot both_classes(Builder& b, Slot scores, double sum) {
    return concatenate(b, {map(b, {scores}, [sum](const Scalars& v) { return sum - v[0]; }), scores}, b.integer(1));
}

}  // namespace opscope::exec::onnx
