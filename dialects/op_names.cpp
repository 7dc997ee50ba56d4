#include "dialects/op_names.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/text.h"

namespace opscope {
namespace {

using Renames = std::unordered_map<std::string_view, std::string_view>;

std::string_view renamed(const Renames& renames, std::string_view name) {
    const auto found = renames.find(name);
    return found == renames.end() ? name : found->second;
}

std::unordered_map<std::string_view, OpKind> kinds_by_name() {
    constexpr std::array<std::pair<OpKind, std::string_view>, 8> kNames{{
        {OpKind::Elementwise,
         "Elemwise FusedElemwise Composite ScalarLoop Abs Acos Acosh Add And Asin Asinh Atan Atanh BitShift BitwiseAnd "
         "BitwiseNot BitwiseOr BitwiseXor Cast CastLike Ceil Celu Clip Cos Cosh DequantizeLinear Div Elu Equal Erf Exp "
         "FastGelu Floor Gelu Greater GreaterOrEqual HardSigmoid HardSwish IsInf IsNaN LeakyRelu Less LessOrEqual Log "
         "Mean Mish Mod Mul Neg Not Or PRelu Pow QuantizeLinear Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin "
         "Sinh Softplus Softsign Sqrt Sub Swish Tan Tanh ThresholdedRelu Where Xor"},
        {OpKind::Reduction,
         "CAReduce Sum Prod Max Min All Any Argmax ArgMax ArgMin MaxAndArgmax ProdWithoutZeros CumOp CumsumOp "
         "CumprodOp CumSum SortOp ArgSortOp TopK Hardmax LRN"},
        {OpKind::LinearAlgebra,
         "Dot Dot22 Dot22Scalar BatchedDot Gemm Gemv CGemv Ger CGer MatMul MatMulInteger QLinearMatMul Einsum Cholesky "
         "Det SLogDet MatrixInverse MatrixPinv Inv Eigh Eig SVD QR QRFull LU LUFactor Blockwise Attention LSTM GRU "
         "RNN"},
        {OpKind::Shape,
         "Shape Shape_i Size DimShuffle Reshape Flatten Squeeze Unsqueeze Transpose Expand BroadcastTo Rebroadcast "
         "Unbroadcast SpecifyShape ScalarFromTensor TensorFromScalar MakeVector Identity ViewOp Contiguous"},
        {OpKind::Indexing, "Slice Join Concat Split Pad Tile Repeat Resize ExtractDiag Nonzero NonZero Compress Trilu"},
        {OpKind::Allocation,
         "Alloc AllocEmpty AllocDiag ARange Range Eye EyeLike Tri Constant ConstantOfShape DeepCopyOp"},
        {OpKind::Random, "Bernoulli Multinomial Dropout mrg_uniform"},
        {OpKind::Control, "IfElse Assert CheckAndRaise CheckParameterValue Scan OpFromGraph If Loop"},
    }};
    std::unordered_map<std::string_view, OpKind> kinds;
    for (const auto& [kind, names] : kNames) {
        for (const std::string_view name : split(names, ' ')) {
            kinds.emplace(name, kind);
        }
    }
    return kinds;
}

OpKind kind_by_word(std::string_view op) {
    constexpr std::array<std::pair<std::string_view, OpKind>, 11> kWords{{
        {"Subtensor", OpKind::Indexing},
        {"Gather", OpKind::Indexing},
        {"Scatter", OpKind::Indexing},
        {"Reduce", OpKind::Reduction},
        {"Softmax", OpKind::Reduction},
        {"Pool", OpKind::Reduction},
        {"Normalization", OpKind::Reduction},
        {"Conv", OpKind::LinearAlgebra},
        {"Corr", OpKind::LinearAlgebra},
        {"Solve", OpKind::LinearAlgebra},
        {"Random", OpKind::Random},
    }};
    const auto* found = std::ranges::find_if(kWords, [&](const auto& word) { return contains(op, word.first); });
    return found != kWords.end() ? found->second : op.ends_with("RV") ? OpKind::Random : OpKind::Other;
}

}  // namespace

std::string_view canonical_scalar_op(std::string_view name) {
    static const Renames kRenames{
        {"TrueDivide", "TrueDiv"},    {"FloorDivide", "IntDiv"},
        {"Inv", "Reciprocal"},        {"Sgn", "Sign"},
        {"ScalarSigmoid", "Sigmoid"}, {"ScalarSoftplus", "Softplus"},
        {"ScalarMaximum", "Maximum"}, {"ScalarMinimum", "Minimum"},
        {"GpuErfinv", "Erfinv"},      {"GpuErfcinv", "Erfcinv"},
    };
    return renamed(kRenames, name);
}

std::string_view host_twin(std::string_view op) {
    static const Renames kRenames{
        {"CAReduceCuda", "CAReduce"},
        {"CAReduceCPY", "CAReduce"},
        {"AdvancedIncSubtensor1_dev20", "AdvancedIncSubtensor1"},
        {"Cumsum", "CumsumOp"},
    };
    return op.starts_with("Gpu") && op != "GpuFromHost" && op.size() > 3 ? renamed(kRenames, op.substr(3)) : op;
}

Transfer transfer_of(const Node& node) {
    if (node.op == "HostFromGpu" || node.op == "MemcpyToHost") {
        return Transfer::ToHost;
    }
    return node.op == "GpuFromHost" || node.op == "MemcpyFromHost" ? Transfer::ToDevice : Transfer::None;
}

OpKind op_kind(const Graph& graph, const Node& node) {
    static const auto kKinds = kinds_by_name();
    if (transfer_of(node) != Transfer::None) {
        return OpKind::Transfer;
    }
    const std::string_view op = host_twin(node.op);
    if (node.opset > 0 && (op == "Sum" || op == "Max" || op == "Min")) {
        return OpKind::Elementwise;  // in ONNX these combine their inputs and reduce no axis
    }
    const auto found = kKinds.find(op);
    const OpKind kind = found != kKinds.end() ? found->second : kind_by_word(op);
    if (kind != OpKind::Other) {
        return kind;
    }
    if (std::ranges::any_of(node.bodies, &Body::is_cluster)) {
        return OpKind::Control;
    }
    const bool scalar = !node.outputs.empty() && node.outputs[0] != kNone &&
                        graph.values[node.outputs[0]].type.kind == TypeKind::Scalar;
    return scalar ? OpKind::Elementwise : OpKind::Other;
}

std::string_view op_kind_name(OpKind kind) {
    constexpr std::array<std::string_view, 10> kNames{"elementwise", "reduction",  "linear algebra", "shape",
                                                      "indexing",    "allocation", "random",         "control",
                                                      "transfer",    "other"};
    return kNames[static_cast<std::size_t>(kind)];
}

}  // namespace opscope
