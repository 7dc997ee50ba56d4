"""Graphs that cover the ops of the Theano family, written once for all its members.

Each case takes a Kit and gives the outputs. `Kit.each` skips an expression that this framework cannot state.
"""

import importlib
from typing import Any, Callable, Dict, List

import numpy as np

Outputs = List[Any]
CASES: Dict[str, Callable[["Kit"], Outputs]] = {}


class Kit:
    """A framework's modules, and the inputs that a case has asked for."""

    def __init__(self, framework: str, seed: int) -> None:
        self.name = framework
        self.fw = importlib.import_module(framework)
        self.T = importlib.import_module(framework + ".tensor")
        self.rng = np.random.RandomState(seed)
        self.feed: List[Any] = []

    def __getattr__(self, name: str) -> Any:
        """A function, from whichever module holds it in this framework."""
        places = ".tensor .tensor.special .tensor.extra_ops .tensor.linalg .tensor.slinalg .tensor.nlinalg"
        for place in (places + " .tensor.nnet .tensor.math .tensor.signal.pool .tensor.signal .ifelse").split():
            try:
                found = getattr(importlib.import_module(self.name + place), name)
            except (ImportError, AttributeError):
                continue
            if callable(found):
                return found
        raise AttributeError(name)

    def given(self, value: Any, dtype: str = "") -> Any:
        array = np.asarray(value, dtype or None)
        variable = self.T.TensorType(
            str(array.dtype), (False,) * array.ndim if self.name == "theano" else (None,) * array.ndim
        )()
        variable.name = f"x{len(self.feed)}"
        self.feed.append((variable, array))
        return variable

    def normal(self, *shape: int, dtype: str = "float64") -> Any:
        return self.given(self.rng.standard_normal(shape), dtype)

    def uniform(self, low: float, high: float, *shape: int, dtype: str = "float64") -> Any:
        return self.given(self.rng.uniform(low, high, shape), dtype)

    def each(self, *makers: Callable[[], Any]) -> Outputs:
        outputs: Outputs = []
        for make in makers:
            try:
                made = make()
            except (AttributeError, ImportError, NotImplementedError, TypeError, ValueError):
                continue
            outputs += made if isinstance(made, (list, tuple)) else [made]
        return outputs

    def applied(self, names: str, *arguments: Any) -> Outputs:
        return self.each(*(lambda name=name: getattr(self, name)(*arguments) for name in names.split()))

    def with_gradients(self, outputs: Outputs, *inputs: Any) -> Outputs:
        cost = sum((self.T.sin(output)).sum() for output in outputs)
        return outputs + self.fw.grad(cost, list(inputs))

    def until(self, condition: Any) -> Any:
        module = ".scan_module" if self.name == "theano" else ".scan.utils"
        return importlib.import_module(self.name + module).until(condition)


def case(make: Callable[[Kit], Outputs]) -> Callable[[Kit], Outputs]:
    CASES[make.__name__] = make
    return make


@case
def elementary(k: Kit) -> Outputs:
    names = "exp exp2 expm1 log log2 log10 log1p sqrt sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh"
    names += " arctanh floor ceil trunc round sgn sign sqr reciprocal sigmoid softplus log1mexp deg2rad isnan isinf"
    values = [0, -0.5, 0.5, 1, -1, 1.5, 2.5, -3.25, 1e-9, 20, -50, np.inf, -np.inf, np.nan, 0.3, 0.9, 7]
    outputs = []
    for dtype in ("float32", "float64"):
        x, y = k.given(values, dtype), k.given(np.array([[2.0], [-0.75], [0], [np.nan]]), dtype)
        y = y[:, 0][:, None]
        outputs += k.applied(names, x) + k.applied("arctan2 maximum minimum lt le gt ge eq neq", x, y)
        outputs += [abs(x), x**y, x / y, x[:11] // y[:2], x[:11] % y, k.T.clip(x, -1, 2), k.T.switch(x, x, y)]
    return outputs


@case
def special(k: Kit) -> Outputs:
    wide, unit = k.given([-30, -4.5, -0.3, 0.001, 0.7, 2, 9.5, 40, 650]), k.given([1e-12, 0.01, 0.2, 0.5, 0.9, 0.999])
    shape, other = k.given([0.1, 0.5, 1, 2.5, 30, 200]), k.given([3, 0.4, 1, 7, 28, 180.0])
    outputs = k.applied("erf erfc erfcx i0 i1 j0 j1", wide) + k.applied("erfinv erfcinv", unit)
    outputs += k.applied("gamma gammaln psi tri_gamma", wide[1:8]) + k.applied(
        "gammaln psi", k.T.cast(shape, "float32")
    )
    outputs += k.applied("gammainc gammaincc iv ive jv kve owens_t", shape, other)
    outputs += k.applied("gammaincinv gammainccinv", shape, unit) + k.applied("betainc betaincinv", shape, other, unit)
    outputs += k.applied("ive kve", shape[:, None], k.given([590.0, 610, 5000])) + k.applied("ndtri_exp", -(wide**2))
    return outputs + k.each(
        lambda: k.polygamma(np.arange(4)[:, None], shape),
        lambda: k.hyp2f1(shape[:4], 0.7, other[:4] + 1, k.given([-8, -0.6, 0.3, 0.95, 0.995])[:, None]),
    )


@case
def scalar_loops(k: Kit) -> Outputs:
    a, b, x = k.uniform(0.5, 6, 7), k.uniform(0.5, 6, 7), k.uniform(0.05, 0.9, 7)
    if k.name != "pytensor":
        return []
    return k.fw.grad((k.gammaincc(a, 9 * x) + k.gammainc(b, x) + k.betainc(a, b, x)).sum(), [a, b, x]) + k.fw.grad(
        k.hyp2f1(a, b, a + 2, x / 2).sum(), [a, b]
    )


@case
def integers(k: Kit) -> Outputs:
    outputs = []
    for dtype in ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"):
        x, y = np.array([9, 10, -1, 7, -7, 30, -20, 11]), np.array([3, -2, 1, 4])
        if dtype.startswith("u"):  # the frameworks' Python code refuses to wrap
            x, y = abs(x) + 4, abs(y)
        x, y = k.given(x.astype(dtype)), k.given(y.astype(dtype))[:, None]
        outputs += [k.T.stack([x + y, x - y, x * y, x // y, x % y, x & y, x | y, x ^ y, k.maximum(x, y)])]
        outputs += [~x if dtype[0] == "i" else x, abs(x), x < y, x.sum(), x.max(), k.T.cast(x, "float32"), y.prod()]
    p, q = k.given([True, False, True, False]), k.given([True, True, False, False])
    half = k.given([0.1, -2, 300, 1e-3], "float16")
    return [*outputs, p & q, p | q, p ^ q, ~p, p * q, p.sum(), p.all(), q.any(), half * half + half, half.sum()]


@case
def reductions(k: Kit) -> Outputs:
    x, empty = k.normal(3, 70, 5, dtype="float32"), k.normal(0, 4)
    outputs = [empty.sum(0), empty.prod(), empty.sum(1), empty + 1, k.given([1, np.nan, 3]).max()]
    for axis in (None, 0, 1, 2, (0, 2), (1, 2)):
        outputs += [x.sum(axis), x.max(axis), x.min(axis), x.argmax(axis), (x > 2).any(axis), x.var(axis)]
    small = k.normal(4, 5)
    outputs += [small.T.sum(0), k.T.sort(small, 0), k.T.argsort(small, 1), k.cumsum(small), k.cumprod(small, 1)]
    outputs += k.with_gradients([(small * (small > -1)).prod(1), small.max(0), k.cumsum(small, 0)], small)
    labels = k.given([4, 1, 4, 2, 1, 4])
    return outputs + k.each(
        lambda: k.searchsorted(k.T.sort(small[0]), small[1:].flatten(), side="right"),
        lambda: k.Unique(True, True, True)(labels),
        lambda: k.bincount(labels),
        lambda: k.logsumexp(small, axis=1),
    )


@case
def indexing(k: Kit) -> Outputs:
    x, i, j, n = k.normal(4, 5, 6), k.given([0, -1, 2, 2]), k.given([[1, 0, 3, -2]] * 2, "int32"), k.given(2)
    keys = [np.s_[n], np.s_[::-1, n:, -9:n], np.s_[3:0:-2, None, ..., n], np.s_[i], np.s_[:, i], np.s_[i, :, i]]
    keys += [np.s_[:, j, i], np.s_[n, :, i], np.s_[1:, i, ::n], np.s_[7:], x[:, :, 0] > 0, np.s_[:, x[0, :, 0] > 0]]
    outputs = []
    for key in keys:
        outputs += [x[key], k.T.inc_subtensor(x[key], x[key] ** 2), k.T.set_subtensor(x[key], 0.5)]
    return outputs + k.each(
        lambda: k.T.nonzero(x[0] > 0),
        lambda: k.T.inc_subtensor(x[i], 1, ignore_duplicates=True),
        lambda: k.take_along_axis(x[:2, 0], j % 6, axis=1),
        lambda: k.unravel_index(i % 6, (2, 3)),
        lambda: k.ravel_multi_index((i % 2, i % 3), (2, 3)),
        lambda: k.choose(i % 4, x[:, 0, :4]),
        lambda: k.permute_row_elements(x[0, :, :3], k.given([2, 0, 1])),
        lambda: k.inverse_permutation(k.given([2, 0, 1])),
    )


@case
def shapes(k: Kit) -> Outputs:
    x, v, n = k.normal(3, 4), k.normal(4), k.given(2)
    outputs = [
        x.T.reshape((n, -1)),
        x[::2].flatten(),
        k.tile(x, (2, 3)),
        k.repeat(x, n, 1),
        k.repeat(v, k.given([1, 0, 3, 2])),
    ]
    outputs += [
        k.concatenate([x, v.dimshuffle("x", 0)]),
        k.stack([v, v]),
        k.alloc(v, n, 4),
        k.arange(1, 9, n),
        k.arange(0, v[0] ** 2 + 1, 0.3),
    ]
    outputs += [
        k.eye(3, 4, 1),
        k.tril(x),
        k.triu(x, 1),
        k.diag(v),
        k.diagonal(x, 1),
        k.fill_diagonal(x, 9),
        k.roll(x, 1, 1),
    ]
    outputs += [*k.T.split(x, [1, 3], n_splits=2, axis=1), k.diff(x, 2), k.specify_shape(x, (3, 4)), k.T.shape(x)]
    return outputs + k.each(
        lambda: k.broadcast_to(v, (n, 4)),
        lambda: k.fill_diagonal_offset(x, 2, 1),
        lambda: k.block_diag(x, x.T),
        lambda: k.pad(x, 2, mode="reflect"),
        lambda: k.kron(x, x),
        lambda: k.interp(v, k.T.sort(x[0]), x[1]),
    )


@case
def products(k: Kit) -> Outputs:
    a, b, v, c = k.normal(9, 13), k.normal(13, 11), k.normal(13), k.normal(9, 11)
    batch, big, whole = (
        k.normal(2, 9, 13, dtype="float32"),
        k.normal(40, 140, dtype="float32"),
        k.given([[1, 2], [3, -4]]),
    )
    outputs = [
        2 * k.dot(a, b) - c,
        3 * k.dot(a, b),
        k.dot(a, v) + c[:, 0],
        k.dot(v, b),
        k.dot(v, v),
        k.dot(a[::-1, ::2], b[::2]),
    ]
    outputs += [
        b + k.outer(v, c[0]),
        k.dot(big, big.T)[0],
        k.dot(big[:, 0], big),
        k.dot(whole, whole),
        k.dot(a[:, :0], b[:0]),
    ]
    return outputs + k.each(
        lambda: k.batched_dot(batch, batch.dimshuffle(0, 2, 1)),
        lambda: k.matmul(batch[:, None], k.stack([b, b * 2, b * 3])),
        lambda: k.tensordot(batch, a, 2),
        lambda: k.einsum("bij,ik->bjk", batch, c),
        lambda: [k.convolve1d(v, c[0], mode) for mode in ("full", "valid", "same")],
    )


@case
def linear_algebra(k: Kit) -> Outputs:
    a, b, tall, stack = k.normal(5, 5), k.normal(5, 2), k.normal(6, 3), k.normal(2, 4, 4)
    # Determinants get matrices of their own: PyTensor's rewrites lose the sign when they reuse a solve's factors.
    s = k.dot(a, a.T) + k.eye(5)

    def rebuilt(u: Any, values: Any, vt: Any) -> Outputs:
        return [values, k.dot(u[:, : values.shape[0]] * values, vt)]

    def batched() -> Outputs:
        squares = k.matmul(stack, stack.mT) + k.eye(4)
        return k.with_gradients([k.cholesky(squares), k.solve(squares, b[:4], b_ndim=2), k.det(stack)], stack)

    return k.each(
        lambda: k.with_gradients(
            [k.cholesky(s), k.solve(a, b), k.solve(a, b[:, 0]), k.det(a + 2), k.matrix_inverse(a)], a
        ),
        lambda: [k.solve_triangular(s, b, lower=lower, trans=trans) for lower in (True, False) for trans in (0, 1)],
        lambda: k.solve_triangular(s.T, b[:, 1], lower=True, unit_diagonal=True),
        lambda: [k.solve(s + k.triu(a, 1) / 9, b, assume_a=kind, lower=True) for kind in ("sym", "pos")],
        lambda: k.solve(k.tril(k.triu(s, -1), 1), b, assume_a="tridiagonal"),
        lambda: k.cho_solve((k.cholesky(s, lower=False), False), b),
        lambda: k.with_gradients([k.eigh(s)[0], k.eigh(s)[1] ** 2], a),
        lambda: k.eigvalsh(a + a.T, s),
        lambda: rebuilt(*k.svd(tall)) + rebuilt(*k.svd(tall.T, full_matrices=False)),
        lambda: k.qr(tall),
        lambda: k.slogdet(a + 3),
        lambda: k.pinv(tall),
        lambda: k.lu(a.T + 1),
        lambda: k.lu_solve(k.lu_factor(a - 1), b),
        lambda: k.expm(a),
        batched,
    )


@case
def softmaxes(k: Kit) -> Outputs:
    x, bias, labels = k.normal(6, 9, dtype="float32"), k.normal(9, dtype="float32"), k.given([0, 8, 3, 3, 1, 5])
    if k.name != "theano":
        cube = k.normal(2, 3, 4)
        made = [make(cube * 30, axis=axis) for make in (k.softmax, k.log_softmax) for axis in (None, 0, 1, -1)]
        return k.with_gradients(made, cube)
    loss = k.categorical_crossentropy(k.softmax(x + bias), labels)
    normalized = k.T.nnet.bn.batch_normalization_train(x, bias, bias)[0]
    return k.with_gradients([loss, k.logsoftmax(x), k.softmax(x * 2), normalized], x, bias)


@case
def windows(k: Kit) -> Outputs:
    if k.name != "theano":
        return []
    x, w, cube = k.normal(2, 4, 7, 8), k.normal(6, 4, 3, 2), k.normal(1, 2, 4, 5, 4)
    outputs = [k.conv2d(x, w, border_mode=mode) for mode in ("valid", "full", "half", (1, 2))]
    outputs += [k.conv2d(x, w, subsample=(2, 3), filter_flip=False), k.conv2d(x, w, filter_dilation=(2, 1))]
    outputs += [
        k.conv2d(x, w[:, :2], num_groups=2),
        k.conv3d(cube, cube[:, :, :2, :3, :2]),
        k.pool_3d(cube, (2, 2, 2), True),
    ]
    outputs += [k.pool_2d(x, (3, 2), False, mode=mode) for mode in ("max", "sum", "average_exc_pad")]
    outputs += [k.pool_2d(x, (3, 3), True, (2, 1), (1, 1), mode) for mode in ("sum", "average_inc_pad")]
    return k.with_gradients(outputs, x, w, cube)


@case
def scans(k: Kit) -> Outputs:
    xs, start, w, n = k.normal(7, 3), k.normal(3, 3), k.normal(3, 3), k.given(5)

    def scan(*arguments: Any, **options: Any) -> Any:
        return k.fw.scan(*arguments, **options)[0]

    tapped, mapped = scan(
        lambda x0, x2, h3, h1: [k.tanh(k.dot(h1, w) + h3 * x0) + x2, (h1 * x0).sum()],
        sequences={"input": xs, "taps": [0, 2]},
        outputs_info=[{"initial": start, "taps": [-3, -1]}, None],
    )
    swapped = scan(lambda a, b: [b, a + b], outputs_info=[xs[0], xs[1]], n_steps=n)
    backwards = scan(lambda x, h: h * 0.5 + x, sequences=xs, outputs_info=xs[0], go_backwards=True)
    nested = scan(lambda row: scan(lambda x, s: s * x + 1, sequences=row, outputs_info=row[0])[-1], sequences=xs)
    stopped = scan(lambda s: (s * 2, k.until(s.sum() > 40)), outputs_info=abs(xs[0]), n_steps=50)
    last = scan(lambda a, b: a + b, outputs_info={"initial": start[:2], "taps": [-2, -1]}, n_steps=n + 3)[-2:]
    chosen = scan(lambda x: k.ifelse(x[0] > 0, x * 2, k.dot(w, x)), sequences=xs)
    smooth = [tapped, mapped, swapped[0][-1], backwards[-1], nested, chosen]
    return [*k.with_gradients(smooth, xs, start, w), stopped, last]
