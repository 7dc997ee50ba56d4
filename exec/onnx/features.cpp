// The ops of ai.onnx.ml that prepare features and present results.
#include "exec/onnx/families.h"
#include "exec/onnx/scores.h"
#include "exec/ops/indexing.h"
#include "exec/ops/sort.h"

namespace opscope::exec::onnx {
namespace {

Slot scaler(const Lowering& n) {
    const DType work = sample_type(n);
    const auto parameter = [&](const std::string& name, double otherwise) {
        return n.attributes.has(name) ? constant_reals(n.b, work, reals(n, name)) : n.b.number(work, otherwise);
    };
    return map(n.b, {n.in(0), parameter("offset", 0), parameter("scale", 1)},
               [work](const Scalars& v) { return ((v[0].to(work) - v[1]) * v[2]).to(DType::Float32); });
}

Slot normalizer(const Lowering& n) {
    const int kind = choice(n, "norm", "MAX L1 L2");
    const Slot x = cast(n.b, n.in(0), DType::Float32);
    const Slot terms =
        kind == 0 ? x : map(n.b, {x}, [kind](const Scalars& v) { return kind == 1 ? magnitude(v[0]) : v[0] * v[0]; });
    const Slot norms = fold(n.b, kind == 0 ? ScalarOp::Max : ScalarOp::Add, terms, Integers{-1});
    return map(n.b, {x, norms}, [kind](const Scalars& v) {
        return select(equal(v[1], v[1].like(0)), v[0], v[0] / (kind == 2 ? square_root(v[1]) : v[1]));
    });
}

Scalar same(Scalar a, Scalar b) {
    return equal(a, b) | (is_nan(a) & is_nan(b));
}

Slot imputer(const Lowering& n) {
    Builder& b = n.b;
    const DType dtype = b.dtype(n.in(0));
    const Slots values = is_float(dtype) ? Slots{b.number(dtype, n.attributes.real("replaced_value_float", 0)),
                                                 constant_reals(b, dtype, reals(n, "imputed_value_floats"))}
                                         : Slots{b.integer(n.attributes.integer("replaced_value_int64", 0)),
                                                 b.integers(n.attributes.integers("imputed_value_int64s"))};
    return map_wide(b, Slots{n.in(0)} + values, [](const Scalars& v) { return select(same(v[0], v[1]), v[2], v[0]); });
}

Slot one_hot_encoder(const Lowering& n) {
    Builder& b = n.b;
    const Slot x = expand_dims(b, cast(b, n.in(0), DType::Int64), {-1});
    const Slot hits = map(b, ScalarOp::Equal, {x, b.integers(n.attributes.at("cats_int64s").as_integers())});
    const Slot result = cast(b, hits, DType::Float32);
    return n.attributes.flag("zeros", true)
               ? result
               : check(b, result, {fold(b, ScalarOp::Or, hits, Integers{-1})}, "a value is not among the categories");
}

/// LabelEncoder's keys, values or default, which may be of three kinds. Left out when none is given.
Slot encoder_attribute(const Lowering& n, const std::string& stem, const std::string& plural) {
    if (const Attribute* tensor = n.attributes.find(stem + "_tensor")) {
        if (!tensor->as_array().is_numeric()) {
            fail("{}_tensor does not hold numbers", stem);
        }
        return n.b.constant(tensor->as_array());
    }
    const std::string floats = stem + "_float" + plural;
    return n.attributes.has(floats) ? constant_reals(n.b, DType::Float32, reals(n, floats))
                                    : attribute_or_input(n, stem + "_int64" + plural, kNone);
}

/// The position of each element of input 0 among the keys, or `otherwise`.
Slot key_positions(const Lowering& n, Slot keys, Slot otherwise) {
    Builder& b = n.b;
    const Slot order = argsort(b, keys, b.integer(0));
    const Slot x = ravel(b, n.in(0));
    const Slot after = search_sorted(b, take(b, keys, order, 0), x, true);
    const Slot nearest = take(b, order, map(b, {after}, [](const Scalars& v) { return v[0] - 1; }), 0);
    const Slot found = map(b, {x, take(b, keys, nearest, 0), nearest, otherwise},
                           [](const Scalars& v) { return select(same(v[0], v[1]), v[2], v[3]); });
    return reshape_like(b, found, n.in(0));
}

/// The default goes after the values.
Slot label_encoder(const Lowering& n) {
    Builder& b = n.b;
    const Slot keys = encoder_attribute(n, "keys", "s");
    if (!keys) {
        fail("there is no kernel for keys that are strings");
    }
    if (std::vector<std::string> names = texts(n, "values_strings"); !names.empty()) {
        const Slot positions = key_positions(n, keys, b.integer(std::ssize(names)));
        names.push_back(n.attributes.has("default_string") ? n.attributes.text("default_string") : "_Unused");
        return look_up(b, Array::of_strings({std::ssize(names)}, names), positions);
    }
    const Slot values = encoder_attribute(n, "values", "s");
    const DType dtype = b.dtype(values);
    const Slot number = is_float(dtype) ? b.number(dtype, n.attributes.real("default_float", -0.0))
                                        : b.integer(n.attributes.integer("default_int64", -1));
    const Slot otherwise = n.attributes.has("default_tensor") ? encoder_attribute(n, "default", "") : number;
    const Slot table = concatenate(b, {values, ravel(b, cast(b, otherwise, dtype))}, b.integer(0));
    return take(b, table, key_positions(n, keys, dimension(b, values, 0)), 0);
}

Slot array_feature_extractor(const Lowering& n) {
    return reshape_by(n.b, {take(n.b, n.in(0), ravel(n.b, n.in(1)), -1)},
                      [](Call& call) { return Dims::filled(2 - call.in(0).rank(), 1) + call.in(0).shape(); });
}

/// Each input is cut, or filled with zeros, to its declared width.
Slot feature_vectorizer(const Lowering& n) {
    Builder& b = n.b;
    const Integers widths = part(n.attributes.integers("inputdimensions"), 0, n.inputs.size());
    Slots parts;
    for (std::size_t at = 0; at < widths.size(); ++at) {
        const Slot x = reshape_by(b, {cast(b, n.in(at), DType::Float32)}, [](Call& call) {
            return Dims{call.in(0).rank() > 1 ? call.in(0).dim(0) : 1, -1};
        });
        const Slot width = b.integer(widths[at]);
        const Slot padded = concatenate(b, {x, zeros(b, DType::Float32, {dimension(b, x, 0), width})}, b.integer(1));
        parts.push_back(index(b, padded, {Index::slice(), Index::slice({}, width)}));
    }
    return concatenate(b, parts, b.integer(1));
}

}  // namespace

void add_features(Converters& all) {
    all.add("ai.onnx.ml.Scaler", scaler);
    all.add("ai.onnx.ml.Normalizer", normalizer);
    all.add("ai.onnx.ml.Imputer", imputer);
    all.add("ai.onnx.ml.Binarizer", [](const Lowering& n) {
        const Slot threshold = n.b.number(DType::Float32, n.attributes.real("threshold", 0));
        return map_wide(n.b, {n.in(0), threshold}, [](const Scalars& v) { return v[0] > v[1]; });
    });
    all.add("ai.onnx.ml.OneHotEncoder", one_hot_encoder);
    all.add("ai.onnx.ml.LabelEncoder", label_encoder);
    all.add("ai.onnx.ml.ArrayFeatureExtractor", array_feature_extractor);
    all.add("ai.onnx.ml.FeatureVectorizer", feature_vectorizer);
    // A map from labels to scores for each sample stays a matrix, whose columns are in the order of the labels.
    all.add("ai.onnx.ml.ZipMap", [](const Lowering& n) { return n.in(0); });
}

}  // namespace opscope::exec::onnx
