// Matrix products and determinants.
#include "exec/onnx/families.h"
#include "exec/onnx/layers.h"
#include "exec/ops/control.h"
#include "exec/ops/linalg.h"
#include "exec/ops/matmul.h"

namespace opscope::exec::onnx {

Slot transposed_if(const Lowering& n, Slot matrix, std::string_view flag) {
    return n.attributes.flag(flag) ? transpose(n.b, matrix, {1, 0}) : matrix;
}

Slot general_product(const Lowering& n, Slot x, Slot y, Slot z) {
    Builder& b = n.b;
    const auto factor = [&](std::string_view name) { return b.number(DType::Float64, n.attributes.real(name, 1)); };
    x = transposed_if(n, x, "transA");
    y = transposed_if(n, y, "transB");
    return z ? gemm(b, z, factor("alpha"), x, y, factor("beta")) : matmul(b, x, y, factor("alpha"));
}

void add_products(Converters& all) {
    all.add("MatMul", [](const Lowering& n) { return matmul(n.b, n.in(0), n.in(1)); });
    all.add("Gemm", [](const Lowering& n) { return general_product(n, n.in(0), n.in(1), n.optional(2)); });
    all.add("Det", [](const Lowering& n) {
        const auto core = [&](const Slots& matrix) { return Slots{determinant(n.b, matrix[0])[0]}; };
        return cast(n.b, vectorize(n.b, parse_signature("(m,m)->()"), {n.in(0)}, core)[0], n.b.dtype(n.in(0)));
    });
}

}  // namespace opscope::exec::onnx
