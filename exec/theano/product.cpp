#include "exec/ops/matmul.h"
#include "exec/ops/shape.h"
#include "exec/theano/converters.h"

namespace opscope::exec {
namespace {

/// Before PyTensor, either side may be a batch of vectors.
Slot convert_batched_dot(const Lowering& n) {
    const bool rows = n.rank(0) == 2;
    const bool columns = n.rank(1) == 2;
    Slot product = matmul(n.b, rows ? expand_dims(n.b, n.in(0), {1}) : n.in(0),
                          columns ? expand_dims(n.b, n.in(1), {2}) : n.in(1));
    product = columns ? squeeze(n.b, product, {2}) : product;
    return rows ? squeeze(n.b, product, {1}) : product;
}

Slot convert_ger(const Lowering& n) {
    return gemm(n.b, n.in(0), n.in(1), expand_dims(n.b, n.in(2), {1}), expand_dims(n.b, n.in(3), {0}), n.b.integer(1));
}

}  // namespace

void add_product_converters(Converters& all) {
    all.add("Dot Dot22 MatMul", [](const Lowering& n) { return matmul(n.b, n.in(0), n.in(1)); });
    all.add("Dot22Scalar", [](const Lowering& n) { return matmul(n.b, n.in(0), n.in(1), n.in(2)); });
    all.add("BatchedDot", convert_batched_dot);
    all.add("Gemm GemmBatch Gemv CGemv",
            [](const Lowering& n) { return gemm(n.b, n.in(0), n.in(1), n.in(2), n.in(3), n.in(4)); });
    all.add("Ger CGer ScipyGer", convert_ger);
}

}  // namespace opscope::exec
