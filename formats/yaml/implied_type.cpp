#include "formats/yaml/implied_type.h"

#include <algorithm>

#include "base/text.h"
#include "base/word_list.h"
#include "dialects/op_names.h"

namespace opscope::yaml {
namespace {

std::optional<DType> scalar_result(std::string_view op, const std::vector<Type>& inputs) {
    DType common = DType::Bool;
    for (std::size_t position = op == "Switch" ? 1 : 0; position < inputs.size(); ++position) {
        common = promote(common, inputs[position].dtype);
    }
    if (among(op, "LT GT LE GE EQ NEQ IsNan IsInf")) {
        return DType::Bool;
    }
    if (among(op,
              "Add Sub Mul IntDiv Mod Pow Neg Abs Sqr Sign Maximum Minimum Switch Clip AND OR XOR Invert Identity")) {
        return common;
    }
    const bool real =
        among(op, "TrueDiv Reciprocal Exp Expm1 Log Log1p Sqrt Sin Cos Tan Tanh Sigmoid Softplus Erf GammaLn");
    return real && is_float(common) ? std::optional(common) : std::nullopt;
}

std::optional<Type> elementwise_type(std::string_view op, const std::vector<Type>& inputs) {
    const auto dtype = scalar_result(canonical_scalar_op(op), inputs);
    if (!dtype || std::ranges::any_of(inputs, [&](const Type& input) { return input.rank() != inputs[0].rank(); })) {
        return std::nullopt;
    }
    Type type = inputs[0];
    type.dtype = *dtype;
    for (const Type& input : inputs) {
        for (int axis = 0; axis < type.rank(); ++axis) {
            Dim& dim = (*type.shape)[axis];
            const Dim& other = (*input.shape)[axis];
            dim = dim.size == 1 || other.size > 1 ? other : dim;
        }
    }
    return type;
}

std::optional<Type> dot_type(const Type& left, const Type& right) {
    if (left.rank() < 1 || left.rank() > 2 || right.rank() < 1 || right.rank() > 2) {
        return std::nullopt;
    }
    Type type = left;
    type.dtype = promote(left.dtype, right.dtype);
    type.shape->pop_back();
    type.shape->insert(type.shape->end(), right.shape->begin() + 1, right.shape->end());
    return type;
}

std::optional<Type> single_type(const Node& node, const std::vector<Type>& inputs) {
    const std::string_view op = host_twin(node.op);
    if (transfer_of(node) != Transfer::None) {
        Type type = inputs[0];
        type.on_gpu = transfer_of(node) == Transfer::ToDevice;
        return type;
    }
    if (among(op, "Dot Dot22") && inputs.size() == 2) {
        return dot_type(inputs[0], inputs[1]);
    }
    if (among(op, "Softmax LogSoftmax SortOp DeepCopyOp Assert IncSubtensor Cholesky MatrixInverse")) {
        return inputs[0];
    }
    if (op == "Elemwise" || inputs[0].kind == TypeKind::Scalar) {
        return elementwise_type(op == "Elemwise" ? node.attributes.peek_text("scalar_op") : op, inputs);
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::vector<Type>> implied_types(const Model& model, const Graph& graph, const Node& node,
                                               Expansion& expansion) {
    std::vector<Type> types;
    if (const Body* body = node.body(BodyKind::Call)) {
        for (const ValueId output : model.graph_of(*body).outputs) {
            expansion.add(types.emplace_back(model.graph_of(*body).values[output].type));
        }
        return types;
    }
    for (const ValueId input : node.inputs) {
        expansion.add(types.emplace_back(graph.values[input].type));
    }
    const auto type = types.empty() ? std::nullopt : single_type(node, types);
    return type ? std::optional(std::vector{*type}) : std::nullopt;
}

}  // namespace opscope::yaml
