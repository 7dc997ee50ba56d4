#include <algorithm>

#include "analysis/onnx/inference.h"
#include "base/text.h"
#include "base/word_list.h"

namespace opscope::onnx {
namespace {

std::shared_ptr<const Array> constant_data(const Node& node) {
    if (node.attributes.empty()) {
        throw std::out_of_range("no value");
    }
    const auto& [name, value] = *node.attributes.begin();
    if (value.is_array()) {
        return std::make_shared<const Array>(value.as_array());
    }
    const auto shape = value.is_list() ? std::vector{std::ssize(value.as_list())} : std::vector<std::int64_t>();
    if (name.starts_with("value_string")) {
        return std::make_shared<const Array>(Array::without_data(DType::String, shape, ""));
    }
    return std::make_shared<const Array>(name.starts_with("value_int")
                                             ? Array::of_integers(DType::Int64, shape, value.as_integers())
                                             : Array::of_reals(DType::Float32, shape, value.as_reals()));
}

/// The type of the labels or values that an op of ai.onnx.ml holds.
DType label_dtype(const Inference& inference) {
    const Attributes& attributes = inference.node.attributes;
    if (const Attribute* values = attributes.find("values_tensor")) {
        return values->as_array().dtype();
    }
    if (inference.node.op == "CategoryMapper" ||
        (inference.node.op == "LabelEncoder" && attributes.has("classes_strings"))) {
        const DType given = inference.fact(0).type.dtype;
        return given == DType::Unknown ? given : given == DType::String ? DType::Int64 : DType::String;
    }
    if (inference.node.op == "CastMap") {
        const std::string to = attributes.text("cast_to", "TO_FLOAT");
        return to == "TO_FLOAT" ? DType::Float32 : to == "TO_STRING" ? DType::String : DType::Int64;
    }
    if (attributes.has("values_floats")) {
        return DType::Float32;
    }
    return attributes.has("values_strings") || attributes.has("classlabels_strings") ? DType::String : DType::Int64;
}

DType first_dtype(const Inference& inference) {
    const std::string& op = inference.node.op;
    const Attributes& attributes = inference.node.attributes;
    for (const char* name : {"to", "dtype", "output_datatype", "output_dtype", "output_type"}) {
        if (const Attribute* code = attributes.find(name); code != nullptr && code->is_text()) {
            const std::string text = to_lower(code->as_text());  // Cast before opset 6
            return parse_dtype(text == "float"    ? "float32"
                               : text == "double" ? "float64"
                                                  : text)
                .value_or(DType::Unknown);
        } else if (code != nullptr && code->as_integer() != 0) {
            return dtype_from_onnx(code->as_integer());
        }
    }
    if (op == "ConstantOfShape" && attributes.has("value")) {
        return attributes.at("value").as_array().dtype();
    }
    if (op.ends_with("Window") ||
        among(op, "ConstantOfShape MelWeightMatrix RandomNormal RandomUniform SequenceEmpty")) {
        return DType::Float32;
    }
    if (among(op, "Multinomial QuantizeLinear DequantizeLinear")) {
        return op == "Multinomial"      ? DType::Int32
               : op == "QuantizeLinear" ? DType::UInt8
                                        : inference.fact(1).type.dtype;
    }
    if (op.ends_with("Classifier") || among(op, "LabelEncoder CategoryMapper CastMap")) {
        return label_dtype(inference);
    }
    const bool follows_input =
        op.ends_with("Like") || contains(op, "Sequence") || op.starts_with("Optional") || op == "Bernoulli";
    return follows_input && inference.has(0) ? inference.fact(0).type.dtype : DType::Unknown;
}

void infer_kind(Inference& inference) {
    const std::string& op = inference.node.op;
    Type& type = inference.results[0].type;
    if (op == "ZipMap") {
        type = {.kind = TypeKind::Opaque, .name = "sequence of maps"};
    } else if (among(op, "SequenceConstruct SequenceEmpty SequenceErase SequenceInsert SplitToSequence")) {
        type.kind = TypeKind::Sequence;
    } else if (op == "Optional") {
        type.kind = TypeKind::Optional;
    } else if (op == "Identity" && inference.has(0)) {
        inference.results[0] = inference.fact(0);
    }
}

}  // namespace

void infer_special_types(Inference& inference) {
    const Node& node = inference.node;
    if (node.op == "Constant") {
        inference.results[0] = fact_of(constant_data(node));
        return;
    }
    if (inference.results[0].type.dtype == DType::Unknown) {
        inference.results[0].type.dtype = first_dtype(inference);
    }
    infer_kind(inference);
    for (Fact& result : inference.results) {
        if (result.type.dtype != DType::Unknown) {
            continue;
        }
        if (contains(node.op, "LayerNormalization")) {
            result.type.dtype = dtype_from_onnx(node.attributes.integer("stash_type", 1));
        } else if (among(node.op, "Adagrad Adam Momentum")) {
            result.type.dtype = inference.fact(2).type.dtype;
        } else if (node.op == "LinearAttention" || node.op == "Attention" || node.op == "BatchNormalization") {
            result.type.dtype = inference.fact(0).type.dtype;
        }
    }
}

}  // namespace opscope::onnx
