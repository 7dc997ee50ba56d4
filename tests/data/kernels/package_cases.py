"""Graphs for the ops of the sparse and xtensor packages, and for matrix equations. Cases are as in op_cases.py."""

import importlib
from typing import Any

import numpy as np
import scipy.sparse
from op_cases import Kit, Outputs, case

# These give the forms that take a matrix in parts. Some are not among the default rewrites.
SPARSE_REWRITES = [
    "local_structured_dot",
    "local_usmm_csx",
    "local_addsd_ccode",
    "local_csm_grad_c",
    "local_mul_s_d",
    "local_mul_s_v",
    "local_structured_add_s_v",
    "local_sampling_dot_csr",
]


def random_matrix(k: Kit, layout: str, rows: int, columns: int) -> Any:
    """Its second row is empty."""
    dense = k.rng.standard_normal((rows, columns)) * (k.rng.uniform(size=(rows, columns)) < 0.5)
    dense[1] = 0
    return getattr(scipy.sparse, layout + "_matrix")(dense)


def sparse_input(k: Kit, layout: str, rows: int, columns: int) -> Any:
    variable = importlib.import_module(k.name + ".sparse").matrix(layout, f"x{len(k.feed)}", "float64")
    k.feed.append((variable, random_matrix(k, layout, rows, columns)))
    return variable


def sparse_ops(k: Kit, layout: str) -> Outputs:
    S = importlib.import_module(k.name + ".sparse")
    other_layout = "csc" if layout == "csr" else "csr"
    x, y, z = sparse_input(k, layout, 5, 4), sparse_input(k, layout, 5, 4), sparse_input(k, other_layout, 4, 6)
    fixed = S.as_sparse_variable(random_matrix(k, layout, 5, 4))
    shared = k.fw.shared(random_matrix(k, layout, 4, 4), name="shared")
    same, right, along, down = k.normal(5, 4), k.normal(4, 3), k.normal(4), k.normal(5)
    stored = k.normal(5)
    unsorted = S.CSM(layout)(stored, [2, 0, 2, 1, 0], [0, 3, 3, 5], [3, 3])  # two entries share a place
    rows, columns = k.given([4, 0, -1, 2]), k.given([1, 1, 0, -2])
    products = [S.structured_dot(x, right), S.structured_dot(fixed, right), S.structured_dot(same, shared)]
    products += [S.dot(x, right), S.dot(right.T, z), S.structured_dot(unsorted, right[:3])]
    products += [k.normal(5, 3) - 0.5 * S.dot(x, right), S.sampling_dot(same[:, :3], right, fixed)]
    sums = [S.sp_sum(x), S.sp_sum(x, 0), S.sp_sum(y, 1, sparse_grad=True), x + y, x + same, x - fixed]
    scaled = [x * y, x * same, S.col_scale(x, along), S.row_scale(x, down), S.tanh(x), x.T, unsorted]
    layouts = [S.hstack([x, y], layout), S.vstack([x, shared], other_layout), S.diag(shared), S.remove0(x * same)]
    layouts += [
        getattr(S, layout + "_from_dense")(same * (same > 0)),
        S.get_item_list(x, rows),
        S.get_item_2lists(x, rows, columns),
    ]
    smooth = [S.dense_from_sparse(v) if hasattr(v.type, "format") else v for v in products + sums + scaled + layouts]
    return k.with_gradients(smooth, x, y, z, same, right, along, down, stored) + k.each(
        lambda: [S.dot(x, along), S.dot(down, x), x * along[0]],
        lambda: [S.dot(x, z), S.true_dot(x, z), S.true_dot(x, right), S.structured_dot(x, z), S.cast(x * 3, "float32")],
        lambda: [x[1:4, ::2], x[::-1], x[:, 1:], x[2, -1], x.shape, S.ensure_sorted_indices(x)],
        lambda: [S.mul_s_v(x, along), S.structured_add_s_v(x, along), S.add_s_s_data(x, x * 2)],
        lambda: [compare(x, other) for compare in (S.eq, S.neq, S.lt, S.le, S.gt, S.ge) for other in (y, same)],
        lambda: S.construct_sparse_from_list(same, right.T, k.given([3, 0, 3])),
        lambda: importlib.import_module(k.name + ".sparse.linalg").block_diag(x, right, z, format=layout),
        lambda: list(S.csm_properties(x + y)) + list(S.csm_properties(x.T)),
        lambda: k.fw.grad(S.dot(x, along).sum() + S.dot(down, x).sum(), [x, along, down]),
        lambda: k.fw.scan(lambda h: S.dot(shared, h), outputs_info=along, n_steps=3)[0],
    )


@case
def sparse_rows(k: Kit) -> Outputs:
    return sparse_ops(k, "csr") if k.name == "pytensor" else []


@case
def sparse_columns(k: Kit) -> Outputs:
    return sparse_ops(k, "csc") if k.name == "pytensor" else []


@case
def named_axes(k: Kit) -> Outputs:
    if k.name != "pytensor":
        return []
    X = importlib.import_module("pytensor.xtensor")

    def named(variable: Any, dims: str) -> Any:
        return X.as_xtensor(variable, dims=tuple(dims))

    x, y, v = named(k.normal(2, 3, 4), "abc"), named(k.normal(4, 5, 3), "cdb"), named(k.normal(3), "b")
    picks, grid = named(k.given([2, 0, -1, 2]), "c"), named(k.given([[1, 0], [0, 0], [1, 1]]), "ij")
    square = named(k.given(np.eye(3) * 4 + np.ones((2, 3, 3))), "abe")
    outputs = [x * y + v, X.math.exp(x), X.math.where(x > 0, v, 2.0), x.astype("int32"), x.rename(a="z")]
    outputs += [x.sum("b"), x.prod(("c", "a")), x.max("a"), x.min(), x.mean("c"), x.std("b"), (x > 0).any("c")]
    outputs += [x.cumsum(("c", "a")), x.cumprod("b"), x.dot(y), x.dot(y, dim="b"), x.dot(y, dim=("a", "c")), v.dot(v)]
    outputs += [
        x.transpose("c", "a", "b"),
        x.stack({"s": ("c", "a")}),
        x.unstack({"c": {"p": 2, "q": 2}}),
        *X.broadcast(x, y),
    ]
    outputs += [x.expand_dims(n=3), x.expand_dims("n").squeeze("n"), *X.broadcast(v, x, exclude=("c",))]
    outputs += [X.concat([x, x * 2], "b"), X.concat([v, x], "a"), X.concat([x, y], "new")]
    outputs += [x.isel(a=1), x.isel(b=slice(1, None), c=-1), x.isel(b=picks), x.isel(a=grid, c=slice(None, None, -2))]
    outputs += [
        x.isel(a=0, c=picks),
        x.isel(b=slice(1, None)).set(7.0),
        x.isel(a=grid).inc(v),
        x.isel(b=picks).inc(1.0),
    ]
    outputs += [X.linalg.cholesky(square, dims=("b", "e")), X.linalg.solve(square, v, dims=("b", "e"))]
    return [output.values for output in outputs]


@case
def matrix_equations(k: Kit) -> Outputs:
    if k.name != "pytensor":
        return []
    a, q, small = k.uniform(-0.5, 0.5, 5, 5), k.normal(5, 5), k.normal(3, 3)
    tall, batch = k.normal(5, 3), k.normal(2, 5, 5) * 0.2
    positive = q @ q.T + k.eye(5)
    smooth = [k.solve_discrete_lyapunov(a, positive, method) for method in ("direct", "bilinear")]
    smooth += [k.solve_continuous_lyapunov(a, q), k.solve_sylvester(a, small, tall)]
    smooth += [
        k.solve_continuous_lyapunov(batch, q),
        k.solve_discrete_are(a, tall, positive, small @ small.T + k.eye(3)),
    ]
    smooth += [k.eigvalsh(a + a.T, positive)]
    outputs = k.with_gradients(smooth, a, q, small, tall)
    # A Schur form is unique only up to signs and to rotations of its blocks, so these compare what is unique.
    for order in (None, "lhp", "rhp", "iuc", "ouc"):
        t, z = k.schur(a * 2, sort=order)
        outputs += [z @ t @ z.T, k.diagonal(t)]
    s, t, left, right = k.qz(a, q, sort="lhp")
    outputs += [left @ s @ right.T, left @ t @ right.T, *k.schur(a * np.inf)]
    band = q * (abs(k.arange(5)[:, None] - k.arange(5)) < 2)
    outputs += [k.solve(band, b, assume_a="tridiagonal") for b in (tall, tall[:, 0])]
    return [*outputs, k.solve(band.T, tall, assume_a="tridiagonal")]
