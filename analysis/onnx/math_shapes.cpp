#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/onnx/inference.h"
#include "base/text.h"

namespace opscope::onnx {
namespace {

using Numbers = std::vector<std::int64_t>;

Element combine(const std::string& op, const Element& left, const Element& right) {
    if (!left.number || !right.number) {
        const bool is_neutral = right.number == (op == "Mul" || op == "Div" ? 1 : 0) && op != "Equal";
        // The size of an axis is never the -1 that exporters compare it with.
        return is_neutral ? left : op == "Equal" && !left.symbol.empty() && right.number == -1 ? Element{0} : Element();
    }
    std::int64_t result = 0;
    const std::int64_t first = *left.number;
    const std::int64_t second = *right.number;
    if (op == "Equal" || (op == "Div" && second > 0)) {
        return {op == "Equal" ? static_cast<std::int64_t>(first == second) : first / second};
    }
    const bool fits = (op == "Add" && !__builtin_add_overflow(first, second, &result)) ||
                      (op == "Sub" && !__builtin_sub_overflow(first, second, &result)) ||
                      (op == "Mul" && !__builtin_mul_overflow(first, second, &result));
    return fits ? Element{result} : Element();
}

void arithmetic(Inference& at) {
    infer_elementwise(at);
    const Type& type = at.results[0].type;
    const auto known = [](const Fact* input) { return input != nullptr && input->contents; };
    if (type.rank() > 1 || type.elements().value_or(65) > 64 || !std::ranges::all_of(at.inputs, known) ||
        at.fact(1).type.dtype != DType::Int64) {
        return;
    }
    std::vector<Element> contents;
    for (std::int64_t index = 0; index < type.elements(); ++index) {
        const auto element = [&](std::size_t input) {
            return at.contents(input).at(at.contents(input).size() == 1 ? 0 : index);
        };
        if (at.node.op == "Where") {
            contents.push_back(element(0).number ? element(element(0).number != 0 ? 1 : 2) : Element());
        } else {
            contents.push_back(combine(at.node.op, element(0), element(1)));
        }
    }
    at.results[0].contents = contents;
}

void reduce(Inference& at) {
    const Dims& given = at.dims(0);
    const bool keeps = at.node.attributes.flag("keepdims", true);
    if (keeps) {
        at.set(Dims(given.size()));
    }
    const Numbers axes = at.node.op.starts_with("Arg") ? Numbers{at.node.attributes.integer("axis", 0)}
                                                       : at.numbers("axes", 1).value_or(Numbers());
    std::vector<bool> reduced(given.size(), axes.empty() && !at.node.attributes.flag("noop_with_empty_axes"));
    for (const std::int64_t axis : axes) {
        reduced[front_axis(axis, given.size())] = true;
    }
    Dims dims;
    for (std::size_t axis = 0; axis < given.size(); ++axis) {
        if (keeps || !reduced[axis]) {
            dims.push_back(reduced[axis] ? Dim{1} : given[axis]);
        }
    }
    at.set(dims);
}

/// The quantised forms put a scale and a zero point between their operands.
std::size_t second_operand(const Inference& at) {
    return at.node.op.starts_with("QLinear") ? 3 : 1;
}

void matmul(Inference& at) {
    const Dims& left = at.dims(0);
    const Dims& right = at.dims(second_operand(at));
    const auto batch = [](const Dims& dims) {
        return Dims(dims.begin(), dims.end() - std::min<std::ptrdiff_t>(std::ssize(dims), 2));
    };
    Dims dims = broadcast(batch(left), batch(right));
    if (left.size() > 1) {
        dims.push_back(left[left.size() - 2]);
    }
    if (right.size() > 1) {
        dims.push_back(right.back());
    }
    at.set(dims);
}

void gemm(Inference& at) {
    const auto side = [&](std::size_t input, bool last) {
        return at.fact(input).type.shape.value_or(Dims(2)).at(last ? 1 : 0);
    };
    at.set({side(0, at.node.attributes.flag("transA")), side(1, !at.node.attributes.flag("transB"))});
}

/// The size of one spatial axis after a convolution or a pooling.
Dim windowed(const Inference& at, const Dim& input, std::size_t axis, std::size_t axes, std::int64_t kernel) {
    const Attributes& attributes = at.node.attributes;
    const double stride = attributes.integers("strides", Numbers(axes, 1)).at(axis);
    const double span = (kernel - 1.0) * attributes.integers("dilations", Numbers(axes, 1)).at(axis) + 1;
    const Numbers pads = attributes.integers("pads", Numbers(2 * axes, 0));
    const double padding = 1.0 * pads.at(axis) + pads.at(axis + axes);
    const bool same = attributes.text("auto_pad").starts_with("SAME");
    if (at.node.op == "ConvTranspose" && attributes.has("output_shape")) {
        const Numbers wanted = attributes.integers("output_shape");
        return sized(wanted.at(wanted.size() - axes + axis));
    }
    if (!input.known() || kernel < 0 || stride <= 0) {
        return kernel > 0 && stride == 1 && (same || padding + 1 == span) ? input : Dim();
    }
    if (at.node.op == "ConvTranspose") {
        const double extra = attributes.integers("output_padding", Numbers(axes, 0)).at(axis);
        return sized(same ? input.size * stride : stride * (input.size - 1) + extra + span - padding);
    }
    const double steps = (input.size + padding - span) / stride;
    // A window that would start in the padding is dropped.
    const bool rounds_up = attributes.flag("ceil_mode") && std::ceil(steps) * stride < 1.0 * input.size + pads[axis];
    return sized(same ? std::ceil(input.size / stride) : (rounds_up ? std::ceil(steps) : std::floor(steps)) + 1);
}

void convolve(Inference& at) {
    Dims dims = at.dims(0);
    Numbers kernel = at.node.attributes.integers("kernel_shape");
    if (contains(at.node.op, "Conv")) {
        const Dims weights = at.fact(second_operand(at)).type.shape.value_or(Dims(dims.size()));
        dims.at(1) = at.node.op == "ConvTranspose"
                         ? product(Dims{weights.at(1), sized(at.node.attributes.integer("group", 1))})
                         : weights.at(0);
        for (std::size_t axis = kernel.size() + 2; axis < weights.size(); ++axis) {
            kernel.push_back(weights[axis].size);
        }
    }
    for (std::size_t axis = 2; axis < dims.size(); ++axis) {
        dims[axis] = windowed(at, dims[axis], axis - 2, dims.size() - 2, kernel.at(axis - 2));
    }
    at.set_all(dims);
}

void recurrent(Inference& at) {
    const bool batch_first = at.node.attributes.flag("layout");
    const Dims input = at.fact(0).type.shape.value_or(Dims(3));
    const Dim& steps = input.at(batch_first ? 1 : 0);
    const Dim& batch = input.at(batch_first ? 0 : 1);
    const Dim ways{at.node.attributes.text("direction") == "bidirectional" ? 2 : 1};
    const Dim hidden = sized(at.node.attributes.integer("hidden_size", -1));
    at.set_all(batch_first ? Dims{batch, ways, hidden} : Dims{ways, batch, hidden});
    at.set(batch_first ? Dims{batch, steps, ways, hidden} : Dims{steps, ways, batch, hidden});
}

void einsum(Inference& at) {
    const std::string equation = replace_all(replace_all(at.node.attributes.text("equation"), " ", ""), "...", ".");
    const std::size_t arrow = equation.find("->");
    std::map<char, Dims> axes;
    std::size_t input = 0;
    for (const std::string_view term : split(std::string_view(equation).substr(0, arrow), ',')) {
        const Dims& dims = at.dims(input++);
        std::size_t next = 0;
        for (const char letter : term) {
            Dims part;
            for (std::size_t count = letter == '.' ? dims.size() + 1 - term.size() : 1; count > 0; --count) {
                part.push_back(dims.at(next++));
            }
            axes[letter] = broadcast(axes[letter], part);
        }
    }
    std::string result = arrow == std::string::npos ? "" : equation.substr(arrow + 2);
    for (const auto& [letter, unused] : axes) {
        if (arrow == std::string::npos && (letter == '.' || std::ranges::count(equation, letter) == 1)) {
            result += letter;
        }
    }
    Dims dims;
    for (const char letter : result) {
        dims.insert(dims.end(), axes.at(letter).begin(), axes.at(letter).end());
    }
    at.set(dims);
}

void layer_normalization(Inference& at) {
    Dims dims = at.dims(0);
    std::fill(dims.begin() + at.axis(-1, dims.size()), dims.end(), Dim{1});
    at.set_all(dims);
    at.set(at.dims(0));
}

void attention(Inference& at) {
    Dims dims = at.dims(0);
    const Dim width = at.dims(2).at(dims.size() - 1);
    const double heads = at.node.attributes.real("q_num_heads", 1) / at.node.attributes.real("kv_num_heads", 1);
    // With three axes, the last holds all the heads.
    dims.back() = dims.size() == 4 || heads == 1 ? width : width.known() ? sized(width.size * heads) : Dim();
    if (at.node.domain.empty()) {
        at.set(dims);
    }
}

void loss(Inference& at) {
    at.set(at.node.attributes.text("reduction") == "none" ? at.dims(1) : Dims());
    at.set(at.dims(0), 1);
}

void grid_sample(Inference& at) {
    Dims dims = at.dims(0);
    for (std::size_t axis = 2; axis < dims.size(); ++axis) {
        dims[axis] = at.dims(1).at(axis - 1);
    }
    at.set(dims);
}

void global_pool(Inference& at) {
    Dims dims(at.dims(0).size(), Dim{1});
    dims.at(0) = at.dims(0).at(0);
    dims.at(1) = at.dims(0).at(1);
    at.set(dims);
}

}  // namespace

void infer_elementwise(Inference& inference) {
    Dims dims = inference.dims(0);
    for (std::size_t input = 1; input < inference.inputs.size() && inference.node.opset >= 7; ++input) {
        dims = broadcast(dims, inference.dims(input));
    }
    inference.set(dims);
}

void add_math_rules(ShapeRules& rules) {
    add_rule(rules, "Add Sub Mul Div Equal Where", arithmetic);
    add_rule(rules, "StringConcat", infer_elementwise);
    add_rule(rules,
             "ArgMax ArgMin ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
             "ReduceSum ReduceSumSquare",
             reduce);
    add_rule(rules, "MatMul MatMulInteger QLinearMatMul", matmul);
    add_rule(rules, "Gemm", gemm);
    add_rule(rules, "Conv ConvInteger QLinearConv ConvTranspose DeformConv MaxPool AveragePool LpPool", convolve);
    add_rule(rules, "GlobalAveragePool GlobalMaxPool GlobalLpPool", global_pool);
    add_rule(rules, "LSTM GRU RNN", recurrent);
    add_rule(rules, "Einsum", einsum);
    add_rule(rules, "Attention", attention);
    add_rule(rules, "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", loss);
    add_rule(rules, "GridSample", grid_sample);
    add_rule(rules, "BitCast CausalConvWithState", [](Inference& at) { at.set(at.dims(0)); });
    add_rule(rules, "LayerNormalization", layer_normalization);
    add_rule(rules, "Dropout", [](Inference& at) { at.set_all(at.dims(0)); });
    add_rule(
        rules,
        "BatchNormalization Bernoulli BiasGelu Binarizer CastLike Clip CumProd CumSum DequantizeLinear Expm1 EyeLike "
        "FastGelu GroupNormalization Hardmax Imputer InstanceNormalization LRN LabelEncoder Log1p LogSoftmax "
        "LpNormalization MeanVarianceNormalization Normalizer PRelu QuantizeLinear QuickGelu RMSNormalization "
        "RandomNormalLike RandomUniformLike RegexFullMatch ReverseSequence RotaryEmbedding Scaler Scatter "
        "ScatterElements ScatterND SimplifiedLayerNormalization SkipLayerNormalization Softmax TensorScatter Trilu",
        [](Inference& at) { at.set(at.dims(0)); });
    add_rule(rules, "DynamicQuantizeLinear", [](Inference& at) {
        at.set({}, 1);
        at.set({}, 2);
        at.set(at.dims(0));
    });
    add_rule(rules, "Det", [](Inference& at) {
        at.set(Dims(at.dims(0).begin(), at.dims(0).begin() + front_axis(-2, at.dims(0).size())));
    });
    add_rule(rules, "RandomNormal RandomUniform", [](Inference& at) {
        at.set(*tensor_type(DType::Unknown, at.node.attributes.at("shape").as_integers()).shape);
    });
}

}  // namespace opscope::onnx
