// Products, solvers and decompositions.
#include "dialects/theano/ops.h"

namespace opscope::dialects::theano {
namespace {

void dot(Inference& at) {
    const Extents result = matrix_product(at, at.shape(0), at.shape(1));
    keep_type(at);
    at.set_dtype(promote(at.fact(0).dtype, at.fact(1).dtype));
    at.set(result);
}

/// Before PyTensor, either side may be a batch of vectors.
void batched_dot(Inference& at) {
    const Extent batch = at.same(at.size(0, 0), at.size(1, 0), "the batch sizes");
    at.set(joined({batch}, matrix_product(at, part_of(at.shape(0), 1), part_of(at.shape(1), 1))));
    at.multiply_adds = at.multiply_adds * batch;
}

void gemm(Inference& at) {
    at.set(at.broadcast(at.shape(0), matrix_product(at, at.shape(2), at.shape(3))));
}

void rank_one_update(Inference& at) {
    at.set(at.broadcast(at.shape(0), {at.size(2, 0), at.size(3, 0)}));
    at.multiply_adds = at.size(2, 0) * at.size(3, 0);
}

/// The order of the first input, which generated inputs make positive definite so that any method takes it.
Extent order_of(Inference& at) {
    at.needs_positive_definite(0);
    return at.same(at.size(0, -2), at.size(0, -1), "the numbers of rows and of columns");
}

void square_to_square(Inference& at) {
    keep_type(at);
    const Extent order = order_of(at);
    at.set(joined(part_of(at.shape(0), 0, -2), {order, order}));
}

void square_to_scalars(Inference& at) {
    at.set_all({});
    order_of(at);
}

void solve(Inference& at) {
    const Extent rows = at.same(order_of(at), at.size(1, 0), "the rows of the matrix and of the right-hand side");
    at.set(joined({rows}, part_of(at.shape(1), 1)));
}

void eigen(Inference& at) {
    const Extent order = order_of(at);
    at.set({order});
    at.set({order, order}, 1);
    if (at.has(1)) {
        at.needs_positive_definite(1);
        at.same(Extents{order, order}, at.shape(1), "the sizes of the two matrices");
    }
}

/// Every input and result is a square matrix of one order.
void squares(Inference& at) {
    Extent order = at.size(0, 0);
    for (std::size_t input = 0; input < std::min<std::size_t>(at.input_count(), 2); ++input) {
        order = at.same(Extents{order, order}, at.shape(input), "the sides of the matrices").at(0);
    }
    at.set_all({order, order});
    if (at.attributes.flag("return_eigenvalues")) {
        at.set({order}, 2);
        at.set({order}, 3);
    }
}

void sylvester(Inference& at) {
    const Extent rows = at.same(at.size(0, 0), at.size(0, 1), "the sides of the first matrix");
    const Extent columns = at.same(at.size(1, 0), at.size(1, 1), "the sides of the second matrix");
    at.set(at.same(Extents{rows, columns}, at.shape(2), "the orders and the sizes of the right-hand side"));
}

void tridiagonal_factors(Inference& at) {
    const Extent order = at.size(1, 0);
    const Extent shorter =
        at.same(at.same(at.size(0, 0), at.size(2, 0), "the outer diagonals"), order - 1, "the sizes");
    at.set_all({order});
    at.set({shorter}, 0);
    at.set({shorter}, 2);
    at.set({maximum(order - 2, 0)}, 3);
}

void tridiagonal_solve(Inference& at) {
    at.set(at.shape(5));
    at.same(at.size(1, 0), at.size(5, 0), "the rows of the matrix and of the right-hand side");
}

struct Sides {
    explicit Sides(const Inference& at) : rows(at.size(0, 0)), columns(at.size(0, 1)), least(minimum(rows, columns)) {}

    Extent rows;
    Extent columns;
    Extent least;
};

void lower_upper(Inference& at) {
    const Sides sides(at);
    const std::size_t lower = at.attributes.flag("permute_l") ? 0 : 1;
    at.set(at.attributes.flag("p_indices") ? Extents{sides.rows} : Extents{sides.rows, sides.rows});
    at.set({sides.rows, sides.least}, lower);
    at.set({sides.least, sides.columns}, lower + 1);
}

void packed_lower_upper(Inference& at) {
    at.set(at.shape(0));
    at.set({Sides(at).least}, 1);
}

void singular_values(Inference& at) {
    const Sides sides(at);
    if (!at.attributes.flag("compute_uv", true)) {
        return at.set({sides.least});
    }
    const bool is_full = at.attributes.flag("full_matrices", true);
    at.set({sides.rows, is_full ? sides.rows : sides.least});
    at.set({sides.least}, 1);
    at.set({is_full ? sides.columns : sides.least, sides.columns}, 2);
}

void orthogonal_triangular(Inference& at) {
    const std::string mode = at.attributes.text("mode", "reduced");
    if (mode == "raw") {
        return;
    }
    // SciPy's names, which came with `pivoting`, and NumPy's differ in what 'r' and 'full' mean.
    const bool is_full = at.attributes.has("pivoting") ? mode != "economic" : mode == "complete";
    const Sides sides(at);
    const Extent inner = is_full ? sides.rows : sides.least;
    const std::size_t triangular = mode == "r" ? 0 : 1;
    at.set({sides.rows, inner});
    at.set({inner, sides.columns}, triangular);
    at.set({sides.columns}, triangular + 1);
}

}  // namespace

void add_linear_algebra(OpTable& all) {
    constexpr OpKind kKind = OpKind::LinearAlgebra;
    all.add("Dot Dot22 MatMul", {kKind, dot, {}, "x y"});
    all.add("Dot22Scalar", {kKind, dot, {}, "x y alpha"});
    all.add("BatchedDot", {kKind, batched_dot, {}, "x y"});
    all.add("Gemm GemmBatch Gemv CGemv", {kKind, gemm, {}, "z alpha x y beta"});
    all.add("Ger CGer ScipyGer", {kKind, rank_one_update, {}, "A alpha x y"});
    all.amend("Dot22", [](OpDefinition& op) { op.same_as = "Dot"; });
    all.amend("CGemv", [](OpDefinition& op) { op.same_as = "Gemv"; });
    all.amend("CGer ScipyGer", [](OpDefinition& op) { op.same_as = "Ger"; });

    all.add("Cholesky MagmaCholesky CholeskyGrad MatrixInverse Inv MagmaMatrixInverse EighGrad Expm",
            {kKind, square_to_square});
    all.add("Det SLogDet LogDet PosDefMatrix", {kKind, square_to_scalars});
    all.add("Solve CusolverSolve SolveTriangular CublasTriangularSolve CholeskySolve", {kKind, solve, {}, "A b"});
    all.add("MatrixPinv", {kKind, [](Inference& at) { at.set({at.size(0, 1), at.size(0, 0)}); }});
    all.add("Eigh MagmaEigh Eigvalsh Eig", {kKind, eigen});
    all.add("LU", {kKind, lower_upper});
    all.add("LUFactor", {kKind, packed_lower_upper});
    all.add("PivotToPermutations", {kKind, infer_same_shape});
    all.add("SVD", {kKind, singular_values});
    all.add("QR QRFull QRIncomplete", {kKind, orthogonal_triangular});
    all.add("Schur QZ EigvalshGrad SolveContinuousLyapunov BilinearSolveDiscreteLyapunov Sqrtm", {kKind, squares});
    all.add("TRSYL SolveSylvester", {kKind, sylvester, {}, "A B C"});
    all.add("LUFactorTridiagonal", {kKind, tridiagonal_factors, {}, "below diagonal above"});
    all.add("SolveLUFactorTridiagonal", {kKind, tridiagonal_solve, {}, "below diagonal above second_above pivots b"});
    all.add("Lstsq TensorInv TensorSolve SolveDiscreteARE", {kKind});
}

}  // namespace opscope::dialects::theano
