// Constants, ranges and random numbers.
#include "dialects/onnx/ops.h"

namespace opscope::dialects::onnx {
namespace {

Array constant_data(const Node& node) {
    if (node.attributes.empty()) {
        throw Undetermined();
    }
    const auto& [name, value] = *node.attributes.begin();
    if (value.is_array()) {
        return value.as_array();
    }
    const Integers shape = value.is_list() ? Integers{std::ssize(value.as_list())} : Integers();
    if (name.starts_with("value_string")) {
        return Array::without_data(DType::String, shape, "");
    }
    if (name.starts_with("value_int")) {
        return Array::of_integers(DType::Int64, shape, value.as_integers());
    }
    return Array::of_reals(DType::Float32, shape, value.as_reals());
}

void constant(Inference& at) {
    at.results[0] = fact_of(std::make_shared<const Array>(constant_data(at.node)));
}

void constant_of_shape(Inference& at) {
    const Attribute* value = at.attributes.find("value");
    at.set_dtype(value != nullptr ? value->as_array().dtype() : DType::Float32);
    at.set(at.elements(0));
    if (value != nullptr && is_integer(value->as_array().dtype())) {
        fill_contents(at, value->as_integers().at(0));
    }
}

void like_input(Inference& at) {
    set_dtype_from(at, "dtype", at.fact(0).dtype);
    infer_same_shape(at);
}

void random_of_shape(Inference& at) {
    set_dtype_from(at, "dtype", DType::Float32);
    at.set(extents_of(at.attributes.at("shape").as_integers()));
}

void multinomial(Inference& at) {
    set_dtype_from(at, "dtype", DType::Int32);
    at.set({at.size(0, 0), at.integer("sample_size")});
}

void one_hot(Inference& at) {
    Extents shape = at.shape(0);
    const auto axis = static_cast<std::ptrdiff_t>(front_axis(at.integer("axis"), at.rank(0) + 1));
    shape.insert(shape.begin() + axis, at.scalar(1));
    at.set(shape);
    at.indexes(at.fact(0), at.scalar(1));
}

}  // namespace

void add_creation(OpTable& all) {
    all.add("Constant", {OpKind::Allocation, constant, Trait::HoldsConstant});
    all.add("ConstantOfShape", {OpKind::Allocation, constant_of_shape});
    all.add("Range com.microsoft.Range", {OpKind::Allocation, infer_range});
    all.add("EyeLike", {OpKind::Allocation, like_input});
    all.add("OneHot", {OpKind::Indexing, one_hot, Trait::FloatSettings});
    all.add("RandomNormal RandomUniform", {OpKind::Random, random_of_shape});
    all.add("RandomNormalLike RandomUniformLike Bernoulli", {OpKind::Random, like_input});
    all.add("Multinomial", {OpKind::Random, multinomial});
    all.add("Dropout", {OpKind::Random, [](Inference& at) { at.set_all(at.shape(0)); }});
}

}  // namespace opscope::dialects::onnx
