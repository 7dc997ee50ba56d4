// Constants, ranges and random numbers.
#include "exec/onnx/common.h"
#include "exec/onnx/families.h"
#include "exec/ops/random.h"

namespace opscope::exec::onnx {
namespace {

Slot array_constant(Builder& b, const Array& array) {
    if (!array.has_data()) {
        fail("the file leaves its data out; `convert --with-data` keeps it");
    }
    return array.dtype() == DType::String ? b.text(array) : b.constant(array);
}

Slot constant(const Lowering& n) {
    for (const auto& [name, value] : n.attributes) {
        if (value.is_array() && (name == "value" || name == "sparse_value")) {
            return array_constant(n.b, value.as_array());
        }
        if (name == "value_int" || name == "value_ints") {
            return name == "value_int" ? n.b.integer(value.as_integer()) : n.b.integers(value.as_integers());
        }
        if (name == "value_float" || name == "value_floats") {
            return name == "value_float" ? n.b.number(DType::Float32, value.as_real())
                                         : constant_reals(n.b, DType::Float32, value.as_reals());
        }
    }
    fail("it holds no numbers");
}

Slot constant_of_shape(const Lowering& n) {
    const Attribute* value = n.attributes.find("value");
    return full(n.b, value != nullptr ? array_constant(n.b, value->as_array()) : n.b.number(DType::Float32, 0),
                {n.in(0)});
}

Slot eye_like(const Lowering& n) {
    const Slot numbers = diagonal_numbers(n.b, dimension(n.b, n.in(0), 0), dimension(n.b, n.in(0), 1));
    const DType dtype = dtype_attribute(n, "dtype", n.b.dtype(n.in(0)));
    return map(n.b, {numbers, n.b.integer(n.attributes.integer("k", 0))},
               [dtype](const Scalars& v) { return equal(v[0], v[1]).to(dtype); });
}

Slot one_hot(const Lowering& n) {
    Builder& b = n.b;
    const std::int64_t axis = n.attributes.integer("axis", -1);
    const Slot depth = reshape(b, cast(b, n.in(1), DType::Int64), b.integers({}));
    const Slot indices = expand_dims(b, n.in(0), {axis});
    const Slots values = split_evenly(b, n.in(2), 0, 2);
    return map(b, {indices, align(b, counting(b, depth), indices, axis), depth, values[0], values[1]},
               [](const Scalars& v) {
                   const Scalar index = v[0].to(DType::Int64);
                   return select(equal(select(index < 0, index + v[2], index), v[1]), v[4], v[3]);
               });
}

Slot random(Builder& b, std::string_view distribution, Slot shape, double first, double second, DType dtype) {
    return draw(b, distribution, {}, shape, {b.number(DType::Float64, first), b.number(DType::Float64, second)},
                dtype)[1];
}

Slot uniform_like(Builder& b, Slot x) {
    return random(b, "uniform", shape_of(b, x), 0, 1, DType::Float32);
}

Slot random_node(const Lowering& n) {
    const bool like = n.node.op.ends_with("Like");
    const Slot shape = like ? shape_of(n.b, n.in(0)) : n.b.integers(n.attributes.at("shape").as_integers());
    const DType dtype = dtype_attribute(n, "dtype", like ? n.b.dtype(n.in(0)) : DType::Float32);
    const Attributes& given = n.attributes;
    return n.node.op.starts_with("RandomNormal")
               ? random(n.b, "normal", shape, given.real("mean", 0), given.real("scale", 1), dtype)
               : random(n.b, "uniform", shape, given.real("low", 0), given.real("high", 1), dtype);
}

Slot bernoulli(const Lowering& n) {
    const DType dtype = dtype_attribute(n, "dtype", n.b.dtype(n.in(0)));
    return map(n.b, {uniform_like(n.b, n.in(0)), n.in(0)},
               [dtype](const Scalars& v) { return (v[0] < v[1]).to(dtype); });
}

/// The class with the greatest logit plus Gumbel noise is a draw from the softmax of the logits.
Slot multinomial(const Lowering& n) {
    Builder& b = n.b;
    const Slot shape = make_shape(
        b, {dimension(b, n.in(0), 0), b.integer(n.attributes.integer("sample_size", 1)), dimension(b, n.in(0), 1)});
    const Slot noisy =
        map(b, ScalarOp::Add, {random(b, "gumbel", shape, 0, 1, DType::Float32), expand_dims(b, n.in(0), {1})});
    return cast(b, arg_reduce(b, noisy, ScalarOp::Max, Integers{2}), dtype_attribute(n, "dtype", DType::Int32));
}

Slots dropout(const Lowering& n) {
    Builder& b = n.b;
    const Slot x = n.in(0);
    const Array* known = b.constant_of(n.optional(2));
    const bool off = known != nullptr && known->is_numeric() && known->size() == 1 && known->real_at(0) == 0;
    if (!n.optional(2) || off) {
        const DType flags = n.node.opset < 10 ? b.dtype(x) : DType::Bool;
        return {identity(b, x), wants(n, 1) ? full(b, b.number(flags, 1), {shape_of(b, x)}) : Slot()};
    }
    const Slot ratio = n.optional(1) ? n.in(1) : b.number(DType::Float32, 0.5);
    return map_many(b, {x, uniform_like(b, x), ratio, n.in(2)}, [](const Scalars& v) {
        const Scalar dropped = select(v[3], v[2], v[2].like(0));
        const Scalar kept = v[1] >= dropped;
        return Scalars{select(kept, (v[0] / (1 - dropped)).to(v[0].dtype()), v[0].like(0)), kept};
    });
}

}  // namespace

void add_creation(Converters& all) {
    all.add("Constant", constant);
    all.add("ConstantOfShape", constant_of_shape);
    all.add("Range", [](const Lowering& n) { return arange(n.b, n.in(0), n.in(1), n.in(2), n.b.dtype(n.in(0))); });
    all.add("EyeLike", eye_like);
    all.add("OneHot", one_hot);
    all.add("RandomNormal RandomNormalLike RandomUniform RandomUniformLike", random_node);
    all.add("Bernoulli", bernoulli);
    all.add("Multinomial", multinomial);
    all.add("Dropout", dropout);
}

}  // namespace opscope::exec::onnx
