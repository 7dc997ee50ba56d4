#include "exec/ops/linalg.h"

#include "base/text.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/indexing.h"
#include "exec/ops/matmul.h"
#include "exec/ops/schur.h"
#include "exec/ops/shape.h"
#include "exec/ops/sort.h"
#include "exec/ops/tridiagonal.h"
#include "exec/theano/converters.h"

namespace opscope::exec {
namespace {

/// Recent PyTensor gives NaN, so that a sampler can reject the point; what came before it raises.
OnSingular on_singular(const Lowering& n) {
    const bool recent = n.model.producer.starts_with("pytensor") && !n.attributes.has("check_finite");
    return n.attributes.text("on_error", recent ? "nan" : "raise") == "nan" ? OnSingular::GiveNan : OnSingular::Fail;
}

Slot transpose(Builder& b, Slot x) {
    return dimshuffle(b, x, {1, 0});
}

Slot diagonals_of(Builder& b, Slot a) {
    return diagonal_numbers(b, dimension(b, a, 0), dimension(b, a, 1));
}

Slot symmetric_from(Builder& b, Slot a, bool lower) {
    return map(b, {a, transpose(b, a), diagonals_of(b, a)},
               [lower](const Scalars& v) { return select(lower ? v[2] < 0 : v[2] > 0, v[0], v[1]); });
}

bool is_transposed(const Lowering& n) {
    const Attribute* trans = n.attributes.find("trans");
    return trans != nullptr && (trans->is_text() ? trans->as_text() != "N" : trans->as_integer() != 0);
}

Slot convert_solve_triangular(const Lowering& n) {
    const Triangle triangle{n.attributes.flag("lower"), is_transposed(n), n.attributes.flag("unit_diagonal")};
    return solve_triangular(n.b, n.in(0), n.in(1), triangle, on_singular(n));
}

Slot convert_solve(const Lowering& n) {
    const std::string structure = n.attributes.text("assume_a", n.attributes.text("A_structure", "gen"));
    const bool lower = n.attributes.flag("lower");
    Slot a = is_transposed(n) ? transpose(n.b, n.in(0)) : n.in(0);
    if (structure.ends_with("triangular")) {
        return solve_triangular(n.b, a, n.in(1), {structure.starts_with("lower")}, on_singular(n));
    }
    if (structure.starts_with("pos") && n.attributes.has("assume_a")) {
        return solve_factored(n.b, cholesky(n.b, a, lower, on_singular(n)), n.in(1), lower, on_singular(n));
    }
    if ((structure.starts_with("sym") || structure.starts_with("her")) && n.attributes.has("assume_a")) {
        a = symmetric_from(n.b, a, lower);
    } else if (structure.ends_with("diagonal") && n.attributes.has("assume_a")) {
        a = map(n.b, {a, diagonals_of(n.b, a)}, [&](const Scalars& v) {
            return select(magnitude(v[1]) > (structure == "diagonal" ? 0 : 1), v[0].like(0), v[0]);
        });
    }
    return solve(n.b, a, n.in(1), on_singular(n));
}

/// Keeps a triangle and halves the diagonal.
Slot half_triangle(Builder& b, Slot a) {
    return map(b, {a, diagonals_of(b, a)},
               [](const Scalars& v) { return select(v[1] < 0, v[0], select(v[1] > 0, v[0].like(0), v[0] * 0.5)); });
}

/// Murray, "Differentiation of the Cholesky decomposition", equation 10.
Slot convert_cholesky_gradient(const Lowering& n) {
    const auto as_lower = [&](Slot x) { return n.attributes.flag("lower") ? x : transpose(n.b, x); };
    const Slot factor = as_lower(n.in(1));
    const auto solved = [&](Slot x) { return solve_triangular(n.b, factor, x, {true, true}, OnSingular::GiveNan); };
    const Slot given = triangle(n.b, as_lower(n.in(2)), true, n.b.integer(0));
    const Slot s = solved(transpose(n.b, solved(half_triangle(n.b, matmul(n.b, transpose(n.b, factor), given)))));
    return as_lower(half_triangle(n.b, map(n.b, ScalarOp::Add, {s, transpose(n.b, s)})));
}

Slots convert_lu(const Lowering& n) {
    const Slots factored = lu_factor(n.b, n.in(0), OnSingular::Continue);
    const Slot rows = dimension(n.b, n.in(0), 0);
    const Index leading = Index::slice({}, dimension(n.b, factored[1], 0));
    const Slot packed = index(n.b, factored[0], {Index(), leading});
    const Slot l = map(n.b, {packed, diagonals_of(n.b, packed)}, [](const Scalars& v) {
        return select(v[1] < 0, v[0], equal(v[1], v[1].like(0)).to(v[0].dtype()));
    });
    const Slot u = triangle(n.b, index(n.b, factored[0], {leading}), false, n.b.integer(0));
    const Slot places = argsort(n.b, pivots_to_order(n.b, factored[1], rows), n.b.integer(0));
    if (n.attributes.flag("permute_l")) {
        return {take(n.b, l, places, 0), u};
    }
    const Slot matrix = map(n.b, ScalarOp::Equal, {expand_dims(n.b, places, {1}), positions_along(n.b, places, 0)});
    return {n.attributes.flag("p_indices") ? places : matrix, l, u};
}

Slot convert_pivots(const Lowering& n) {
    const Slot order = pivots_to_order(n.b, n.in(0), dimension(n.b, n.in(0), 0));
    return n.attributes.flag("inverse") ? order : argsort(n.b, order, n.b.integer(0));
}

bool reads_lower(const Lowering& n) {
    return n.attributes.has("UPLO") ? n.attributes.text("UPLO") == "L" : n.attributes.flag("lower", true);
}

/// v (diag(gw) + f ∘ vᵀ gv) vᵀ with f[m, k] = 1 / (w[k] - w[m]), folded into the triangle that was read.
Slot convert_eigh_gradient(const Lowering& n) {
    Builder& b = n.b;
    const Slot v = n.in(2);
    const Slot numbers = diagonals_of(b, v);
    const Slots terms{matmul(b, transpose(b, v), n.in(4)), n.in(1), expand_dims(b, n.in(1), {1}), n.in(3), numbers};
    const Slot inner = map(b, terms, [](const Scalars& x) { return select(x[4], x[0] / (x[1] - x[2]), x[3]); });
    const Slot g = matmul(b, matmul(b, v, inner), transpose(b, v));
    const Slot lower = half_triangle(b, map(b, ScalarOp::Add, {g, transpose(b, g)}));
    return reads_lower(n) ? lower : transpose(b, lower);
}

/// Inputs: the two matrices, and the gradient of the eigenvalues. Each result is folded into the triangle that was
/// read.
Slots convert_eigenvalues_gradient(const Lowering& n) {
    Builder& b = n.b;
    const Slots found = eigh(b, n.in(0), n.in(1), reads_lower(n), true);
    const auto folded = [&](Slot weights) {
        const Slot g = matmul(b, map(b, ScalarOp::Mul, {found[1], weights}), transpose(b, found[1]));
        const Slot lower = half_triangle(b, map(b, ScalarOp::Add, {g, transpose(b, g)}));
        return reads_lower(n) ? lower : transpose(b, lower);
    };
    return {folded(n.in(2)), folded(map(b, {n.in(2), found[0]}, [](const Scalars& v) { return -v[0] * v[1]; }))};
}

/// The x of left x + x right = c, by Bartels and Stewart. Recent PyTensor states these steps in an inner graph.
Slot solve_sylvester(Builder& b, Slot left, Slot right, Slot c) {
    const Slots of_left = schur(b, left, Leading::Any);
    const Slots of_right = schur(b, right, Leading::Any);
    const Slot turned = matmul(b, matmul(b, transpose(b, of_left[1]), c), of_right[1]);
    const Slot solved = solve_triangular_sylvester(b, of_left[0], of_right[0], turned);
    return matmul(b, matmul(b, of_left[1], solved), transpose(b, of_right[1]));
}

/// The x of a x aᵀ - x + q = 0, which a bilinear map turns into a continuous equation.
Slot convert_discrete_lyapunov(const Lowering& n) {
    Builder& b = n.b;
    const auto shifted = [&](double by) {
        return map(b, {n.in(0), diagonals_of(b, n.in(0))},
                   [by](const Scalars& v) { return select(v[1], v[0], v[0] + by); });
    };
    const Slot divisor = shifted(1);
    const auto divided = [&](Slot x) { return solve(b, divisor, x, OnSingular::Fail); };
    const Slot a = divided(shifted(-1));
    const Slot q = transpose(b, divided(transpose(b, divided(n.in(1)))));
    return solve_sylvester(b, a, transpose(b, a), map(b, {q}, [](const Scalars& v) { return v[0] * -2; }));
}

Leading leading_eigenvalues(const Lowering& n) {
    constexpr auto kOrders = std::to_array<std::pair<std::string_view, Leading>>({
        {"", Leading::Any},
        {"lhp", Leading::LeftHalfPlane},
        {"rhp", Leading::RightHalfPlane},
        {"iuc", Leading::InsideUnitCircle},
        {"ouc", Leading::OutsideUnitCircle},
    });
    const std::string name = n.attributes.text("sort");
    const auto* found = std::ranges::find_if(kOrders, [&](const auto& order) { return order.first == name; });
    if (found == kOrders.end()) {
        fail("there is no kernel that sorts eigenvalues by {}", quoted(name));
    }
    if (n.attributes.text("output") == "complex" || n.attributes.flag("complex_output") ||
        n.attributes.flag("return_eigenvalues")) {
        fail("there are no kernels for complex numbers");
    }
    return found->second;
}

/// Singular values below NumPy's threshold count as zero.
Slot convert_pseudo_inverse(const Lowering& n) {
    const Slots parts = svd(n.b, n.in(0), true, false);
    const Slot largest = reduce(n.b, parts[1], {.op = ScalarOp::Max, .allow_empty = true});
    const Slot scaled = map(n.b, {parts[0], parts[1], largest},
                            [](const Scalars& v) { return select(v[1] > v[2] * 1e-15, v[0] / v[1], v[0].like(0)); });
    return transpose(n.b, matmul(n.b, scaled, parts[2]));
}

Slots convert_qr(const Lowering& n) {
    const std::string mode = n.attributes.text("mode", "reduced");
    if (mode == "raw") {
        fail("there is no kernel for its mode 'raw'");
    }
    // SciPy's names, which came with `pivoting`, and NumPy's differ in what 'r' and 'full' mean.
    const bool full = n.attributes.has("pivoting") ? mode != "economic" : mode == "complete";
    return part(qr(n.b, n.in(0), full, n.attributes.flag("pivoting")), mode == "r" ? 1 : 0);
}

Slot convert_positive_definite(const Lowering& n) {
    const Slot factor = cholesky(n.b, n.in(0), true, OnSingular::GiveNan);
    return reduce(n.b, map(n.b, ScalarOp::Equal, {factor, factor}), {ScalarOp::And});
}

}  // namespace

void add_linalg_converters(Converters& all) {
    all.add("Cholesky MagmaCholesky",
            [](const Lowering& n) { return cholesky(n.b, n.in(0), n.attributes.flag("lower", true), on_singular(n)); });
    all.add("CholeskyGrad", convert_cholesky_gradient);
    all.add("CholeskySolve", [](const Lowering& n) {
        return solve_factored(n.b, n.in(0), n.in(1), n.attributes.flag("lower", true), on_singular(n));
    });
    all.add("SolveTriangular CublasTriangularSolve", convert_solve_triangular);
    all.add("Solve CusolverSolve", convert_solve);
    all.add("MatrixInverse Inv MagmaMatrixInverse", [](const Lowering& n) { return inverse(n.b, n.in(0)); });
    all.add("MatrixPinv", convert_pseudo_inverse);
    all.add("Det", [](const Lowering& n) { return determinant(n.b, n.in(0))[0]; });
    all.add("SLogDet", [](const Lowering& n) { return part(determinant(n.b, n.in(0)), 1); });
    all.add("LogDet", [](const Lowering& n) { return determinant(n.b, n.in(0))[2]; });
    all.add("LU", convert_lu);
    all.add("LUFactor", [](const Lowering& n) { return lu_factor(n.b, n.in(0), OnSingular::GiveNan); });
    all.add("PivotToPermutations", convert_pivots);
    all.add("Eigh MagmaEigh",
            [](const Lowering& n) { return eigh(n.b, n.in(0), n.optional(1), reads_lower(n), true); });
    all.add("Eigvalsh", [](const Lowering& n) { return eigh(n.b, n.in(0), n.optional(1), reads_lower(n), false); });
    all.add("EighGrad", convert_eigh_gradient);
    all.add("EigvalshGrad", convert_eigenvalues_gradient);
    all.add("Schur", [](const Lowering& n) { return schur(n.b, n.in(0), leading_eigenvalues(n)); });
    all.add("QZ", [](const Lowering& n) { return generalized_schur(n.b, n.in(0), n.in(1), leading_eigenvalues(n)); });
    all.add("TRSYL", [](const Lowering& n) { return solve_triangular_sylvester(n.b, n.in(0), n.in(1), n.in(2)); });
    all.add("SolveSylvester", [](const Lowering& n) { return solve_sylvester(n.b, n.in(0), n.in(1), n.in(2)); });
    all.add("SolveContinuousLyapunov",
            [](const Lowering& n) { return solve_sylvester(n.b, n.in(0), transpose(n.b, n.in(0)), n.in(1)); });
    all.add("BilinearSolveDiscreteLyapunov", convert_discrete_lyapunov);
    all.add("LUFactorTridiagonal", [](const Lowering& n) { return factor_tridiagonal(n.b, n.inputs); });
    all.add("SolveLUFactorTridiagonal", [](const Lowering& n) {
        return solve_tridiagonal(n.b, n.inputs, n.in(5), n.attributes.flag("transposed"));
    });
    all.add("SVD", [](const Lowering& n) {
        return svd(n.b, n.in(0), n.attributes.flag("compute_uv", true), n.attributes.flag("full_matrices", true));
    });
    all.add("QR QRFull QRIncomplete", convert_qr);
    all.add("Expm", [](const Lowering& n) { return matrix_exponential(n.b, n.in(0)); });
    all.add("PosDefMatrix", convert_positive_definite);
}

}  // namespace opscope::exec
