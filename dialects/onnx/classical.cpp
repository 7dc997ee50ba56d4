// The ops of ai.onnx.ml, and those for training.
#include "dialects/onnx/ops.h"

namespace opscope::dialects::onnx {
namespace {

std::int64_t length_of(const Inference& at, std::string_view attribute) {
    const Attribute* list = at.attributes.find(attribute);
    return list != nullptr ? std::ssize(list->as_list()) : 0;
}

/// A vector is one sample.
Extent sample_count(const Inference& at) {
    return at.fact(0).rank() == 1 ? 1 : at.size(0, 0);
}

std::int64_t class_count(const Inference& at) {
    return length_of(at, "classlabels_ints") + length_of(at, "classlabels_int64s") +
           length_of(at, "classlabels_strings");
}

void classify(Inference& at, const Extent& scores) {
    at.set_dtype(length_of(at, "classlabels_strings") > 0 ? DType::String : DType::Int64);
    const Extent samples = sample_count(at);
    at.set({samples});
    at.set({samples, scores}, 1);
}

/// Without probabilities, the scores are one for each pair of classes.
void support_vector_classifier(Inference& at) {
    const std::int64_t classes = class_count(at);
    const bool scores_pairs = length_of(at, "support_vectors") > 0 && length_of(at, "prob_a") == 0 && classes > 2;
    classify(at, scores_pairs ? classes * (classes - 1) / 2 : classes);
}

void linear_regressor(Inference& at) {
    const std::int64_t targets = at.integer("targets");
    at.set({sample_count(at), targets});
    at.same(at.size(0, -1) * targets, length_of(at, "coefficients"), "the coefficients that are needed and given");
}

/// The type of what an encoder maps to.
DType encoded_dtype(const Inference& at) {
    if (const Attribute* values = at.attributes.find("values_tensor")) {
        return values->as_array().dtype();
    }
    if (at.attributes.has("cats_strings") || at.attributes.has("classes_strings")) {  // these map either way
        const DType given = at.fact(0).dtype;
        const DType other = given == DType::String ? DType::Int64 : DType::String;
        return given == DType::Unknown ? given : other;
    }
    if (at.attributes.has("values_floats")) {
        return DType::Float32;
    }
    return at.attributes.has("values_strings") ? DType::String : DType::Int64;
}

void encode(Inference& at) {
    at.set_dtype(encoded_dtype(at));
    infer_same_shape(at);
}

void cast_map(Inference& at) {
    const std::string to = at.text("cast_to");
    const DType other = to == "TO_STRING" ? DType::String : DType::Int64;
    at.set_dtype(to == "TO_FLOAT" ? DType::Float32 : other);
}

void one_hot_encoder(Inference& at) {
    at.set(joined(at.shape(0), {length_of(at, "cats_int64s") + length_of(at, "cats_strings")}));
}

void extract_features(Inference& at) {
    const Extents rows = at.rank(0) > 1 ? part_of(at.shape(0), 0, -1) : Extents{1};
    at.set(joined(rows, {product(at.shape(1))}));
    at.indexes(at.fact(1), at.size(0, -1));
}

void vectorize_features(Inference& at) {
    at.set({sample_count(at), sum(extents_of(at.attributes.integers("inputdimensions")))});
}

/// Its results are new values for its inputs, less the rate, the step and the gradients.
void optimizer(Inference& at) {
    for (Fact& result : at.results) {
        result.dtype = at.fact(2).dtype;
    }
}

}  // namespace

void add_classical(OpTable& all) {
    const auto classifier = [](Inference& at) { classify(at, class_count(at)); };
    const auto regressor = [](Inference& at) { at.set({sample_count(at), at.attributes.integer("n_targets", 1)}); };
    const auto zip_map = [](Inference& at) {
        at.results[0] = {.kind = TypeKind::Opaque, .opaque_name = "sequence of maps"};
    };
    all.add("ai.onnx.ml.LinearClassifier", {OpKind::LinearAlgebra, classifier});
    all.add("ai.onnx.ml.LinearRegressor", {OpKind::LinearAlgebra, linear_regressor});
    all.add("ai.onnx.ml.SVMClassifier", {OpKind::LinearAlgebra, support_vector_classifier});
    all.add("ai.onnx.ml.SVMRegressor", {OpKind::LinearAlgebra, regressor});
    all.add("ai.onnx.ml.TreeEnsembleClassifier", {OpKind::Reduction, classifier});
    all.add("ai.onnx.ml.TreeEnsembleRegressor ai.onnx.ml.TreeEnsemble", {OpKind::Reduction, regressor});
    all.add("ai.onnx.ml.Scaler ai.onnx.ml.Imputer ai.onnx.ml.Binarizer", {OpKind::Elementwise, infer_same_shape});
    all.add("ai.onnx.ml.Normalizer", {OpKind::Reduction, infer_same_shape});
    all.add("ai.onnx.ml.LabelEncoder ai.onnx.ml.CategoryMapper", {OpKind::Indexing, encode});
    all.add("ai.onnx.ml.OneHotEncoder", {OpKind::Indexing, one_hot_encoder});
    all.add("ai.onnx.ml.ArrayFeatureExtractor", {OpKind::Indexing, extract_features});
    all.add("ai.onnx.ml.FeatureVectorizer", {OpKind::Indexing, vectorize_features});
    all.add("ai.onnx.ml.CastMap", {OpKind::Shape, cast_map});
    all.add("ai.onnx.ml.ZipMap", {OpKind::Shape, zip_map});
    all.add("ai.onnx.preview.training.Adagrad ai.onnx.preview.training.Adam ai.onnx.preview.training.Momentum",
            {OpKind::Elementwise, optimizer});
}

}  // namespace opscope::dialects::onnx
