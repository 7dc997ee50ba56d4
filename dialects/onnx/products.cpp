// Matrix products and recurrent layers.
#include <algorithm>

#include "base/text.h"
#include "dialects/onnx/ops.h"
#include "dialects/shapes/einsum.h"

namespace opscope::dialects::onnx {
namespace {

/// The quantised forms put a scale and a zero point between their operands.
template <std::size_t Second>
void matmul(Inference& at) {
    at.set(matrix_product(at, at.shape(0), at.shape(Second)));
}

Extents matrix(Inference& at, std::size_t input, bool is_transposed) {
    at.require_rank(input, 2);
    return {at.size(input, is_transposed ? 1 : 0), at.size(input, is_transposed ? 0 : 1)};
}

template <std::size_t Second, std::size_t Bias>
void gemm(Inference& at) {
    const Extents result = matrix_product(at, matrix(at, 0, at.attributes.flag("transA")),
                                          matrix(at, Second, at.attributes.flag("transB")));
    at.set(result);
    if (at.has(Bias) && at.fact(Bias).shape) {
        at.broadcast(result, at.shape(Bias));
    }
}

void quantized_gemm(Inference& at) {
    at.set_dtype(at.has(8) ? at.fact(8).dtype : DType::Float32);
    gemm<3, 6>(at);
}

void fused_matmul(Inference& at) {
    const auto operand = [&](std::size_t input, const std::string& letter) {
        Extents shape = at.shape(input);
        if (shape.size() > 2 && at.attributes.flag("transBatch" + letter)) {
            std::rotate(shape.begin(), shape.begin() + 1, shape.end() - 1);
        }
        if (shape.size() > 1 && at.attributes.flag("trans" + letter)) {
            std::swap(shape.end()[-1], shape.end()[-2]);
        }
        return shape;
    };
    at.set(matrix_product(at, operand(0, "A"), operand(1, "B")));
}

/// The weights are packed, and attributes give their sizes.
void narrow_matmul(Inference& at) {
    at.set(matrix_product(at, at.shape(0), {at.integer("K"), at.integer("N")}));
}

void distances(Inference& at) {
    at.set(matrix_product(at, matrix(at, 0, false), matrix(at, 1, true)));
}

void determinant(Inference& at) {
    at.set(part_of(at.shape(0), 0, -2));
    at.same(at.size(0, -2), at.size(0, -1), "the numbers of rows and of columns");
}

/// `Hidden` is the axis of R that has the size of the state.
template <std::int64_t Hidden>
void recurrent(Inference& at) {
    at.require_rank(0, 3);
    const bool is_batch_first = at.attributes.flag("layout");
    const Extent steps = at.size(0, is_batch_first ? 1 : 0);
    Extent batch = at.size(0, is_batch_first ? 0 : 1);
    const Extent ways = at.text("direction") == "bidirectional" ? 2 : 1;
    const Extent hidden = at.attributes.has("hidden_size") ? at.integer("hidden_size") : at.size(2, Hidden);
    if (at.has(5) && at.fact(5).rank() == 3) {
        batch = at.same(batch, at.size(5, is_batch_first ? 0 : 1), "the batch sizes of the input and of the state");
    }
    at.set_all(is_batch_first ? Extents{batch, ways, hidden} : Extents{ways, batch, hidden});
    at.set(is_batch_first ? Extents{batch, steps, ways, hidden} : Extents{steps, ways, batch, hidden});
    at.same(at.size(0, 2), at.size(1, Hidden), "the features of the input and of the weights");
    at.multiply_adds = steps * batch * (product(at.shape(1)) + product(at.shape(2)));
}

}  // namespace

void add_products(OpTable& all) {
    constexpr OpKind kKind = OpKind::LinearAlgebra;
    all.add(
        "MatMul MatMulInteger com.microsoft.MatMulIntegerToFloat com.microsoft.DynamicQuantizeMatMul "
        "com.microsoft.GemmFastGelu com.microsoft.MatMulInteger16",
        {kKind, matmul<1>});
    all.add("QLinearMatMul", {kKind, matmul<3>});
    all.add("Gemm com.microsoft.FusedGemm", {kKind, gemm<1, 2>});
    all.add("com.microsoft.QGemm", {kKind, quantized_gemm});
    all.add("com.microsoft.FusedMatMul com.microsoft.FusedMatMulActivation com.microsoft.TransposeMatMul",
            {kKind, fused_matmul});
    all.add("com.microsoft.MatMulNBits com.microsoft.MatMulBnb4", {kKind, narrow_matmul});
    all.add("com.microsoft.CDist", {kKind, distances});
    all.add("Det", {kKind, determinant});
    all.add("com.microsoft.Inverse", {kKind, infer_same_shape});
    all.add("Einsum", {kKind, infer_einsum});
    all.add("LSTM GRU RNN", {kKind, recurrent<2>});
    all.add("com.microsoft.DynamicQuantizeLSTM", {kKind, recurrent<1>});
    all.add("GroupedMatMul", {kKind});
}

}  // namespace opscope::dialects::onnx
