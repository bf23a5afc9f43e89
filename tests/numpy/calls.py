"""Calls that mean the same in NumPy and in `mindspore.numpy`."""

import numpy as np

from msops import Tensor
from tests.helpers import randn


class Call:
    def __init__(self, name, *args, **kwargs):
        self.name, self.args, self.kwargs = name, args, kwargs

    def on_tensors(self, module):
        kwargs = {key: as_tensors(value) for key, value in self.kwargs.items()}
        return getattr(module, self.name)(*as_tensors(self.args), **kwargs)


def as_tensors(value):
    if isinstance(value, (tuple, list)):
        return type(value)(map(as_tensors, value))
    return Tensor(value) if isinstance(value, np.ndarray) else value


def ints(values):
    return np.array(values, np.int32)


def each(names, *args, **kwargs):
    return [Call(name, *args, **kwargs) for name in names.split()]


def fill_margins(line, widths, axis, options):
    line[: widths[0]] = options["value"]
    line[len(line) - widths[1] :] = axis


V, W, M, N, CUBE, SQUARE = randn(4), randn(7), randn(3, 4), randn(3, 4, seed=1), randn(2, 3, 4), randn(3, 3)
FRACTIONS = 1 / (1.5 + abs(M))
WHOLE, DIVISORS = ints([[-7, 0, 12], [9, 4, -6]]), ints([2, -3, 4])
HOLES = np.where(np.eye(3, 4), np.float32("nan"), M)
ODD = np.array([0.5, -1, np.inf, -np.inf, np.nan], np.float32)
PLACES = ints([[2, 0], [1, 1], [3, 0]])

SMOOTH = [
    *each("abs absolute fabs square reciprocal positive negative cbrt exp exp2 expm1 deg2rad radians rad2deg", M),
    *each("sin cos tan sinh cosh tanh arctan arcsinh", M),
    *each("sqrt log log1p log2 log10 arcsin arccos arctanh", FRACTIONS),
    Call("arccosh", 1 / FRACTIONS),
    *each("add subtract multiply divide true_divide maximum minimum hypot arctan2 logaddexp logaddexp2", M, V),
    *each("copysign remainder mod fmod heaviside", M, V),
    *each("power float_power", FRACTIONS, V),
    Call("clip", M, -0.5, FRACTIONS),
    *each("sum mean average amax amin max min ptp var std cumsum cumprod norm", CUBE),
    *each("sum mean amax amin ptp var std nansum nanmean nanvar nanstd nanmax", CUBE, axis=(0, -1), keepdims=True),
    Call("average", M, 1, FRACTIONS[0], True),
    Call("average", M, weights=FRACTIONS),
    *(Call("norm", M, order, 1) for order in (None, 0, 1, 3, np.inf, -np.inf)),
    *(Call("norm", CUBE, order, (2, 0), True) for order in ("fro", 1, -1, np.inf, -np.inf)),
    *each("ravel transpose flip flipud fliplr rot90 diagonal trace tril triu atleast_3d copy asarray array", CUBE),
    *each("diag diagflat tril triu", V, -1),
    *each("diag expand_dims roll tile repeat", M, 1),
    *each("atleast_1d atleast_2d atleast_3d broadcast_arrays", V, M),
    *each("swapaxes rollaxis moveaxis", CUBE, 0, -1),
    Call("squeeze", M[:1]),
    Call("reshape", M, (2, -1)),
    Call("expand_dims", M, (0, -1)),
    Call("roll", CUBE, (1, -5), (0, 2)),
    Call("rot90", CUBE, -1, (2, 1)),
    Call("tile", M, (2, 1, 2)),
    Call("broadcast_to", V, (2, 4)),
    Call("full", (2, 4), V),
    *each("concatenate stack vstack hstack dstack column_stack asarray", [M, N]),
    *each("vstack hstack dstack column_stack", (V, V * 2)),
    *each("append kron outer inner", M, V),
    *each("split array_split vsplit hsplit dsplit", CUBE, [1]),
    Call("array_split", W, 3),
    Call("split", M, 2, -1),
    Call("apply_along_axis", lambda row: row.reshape(3, 1) * row, 1, CUBE),
    Call("apply_over_axes", lambda x, axis: x.sum(axis), CUBE, (0, 2)),
    Call("where", M > 0, M, V),
    Call("select", [M > 0.5, M > 0], [M, N], 7),
    Call("choose", ints([1, 0, 5, 1]), [V, M], mode="clip"),
    Call("take", M, PLACES, 1),
    Call("take_along_axis", M, PLACES, 1),
    Call("take_along_axis", M[:1], PLACES, 1),
    *(Call("pad", M, ((1, 2), (9, 0)), mode) for mode in ("edge", "wrap", "reflect", "symmetric")),
    *(Call("pad", M, ((7, 2), (1, 9)), mode, reflect_type="odd") for mode in ("reflect", "symmetric")),
    *(Call("pad", M, 2, mode, stat_length=(2, 9)) for mode in ("maximum", "minimum", "mean", "median")),
    Call("pad", M, (1, 2), constant_values=((1, 2), (3, 4))),
    Call("pad", M, (3, 2), "linear_ramp", end_values=(5, -1)),
    Call("pad", M, (1, 2), fill_margins, value=9),
    *each("dot matmul", CUBE, M.T),
    *each("dot inner", V, V),
    Call("tensordot", CUBE, M),
    *(Call("matrix_power", SQUARE, n) for n in (0, 1, 5)),
    Call("multi_dot", [V, M.T, SQUARE, M]),
    Call("cross", M, N, axis=0),
    *(Call(name, V, W, mode) for name in ("convolve", "correlate") for mode in ("full", "same", "valid")),
    *each("correlate convolve", W, V, "same"),
    *each("diff ediff1d gradient trapz cov corrcoef", M),
    Call("diff", M, 2, 0, 1.5, N),
    Call("ediff1d", V, [1, 2], 3),
    Call("gradient", CUBE, 2, 0.5, axis=(0, 2)),
    Call("trapz", M, V[:3], axis=0),
    Call("interp", W, np.sort(V), V),
    Call("interp", 9 * W, np.sort(V), V, -5, 5),
    Call("unwrap", 5 * M),
    Call("cov", M.T, N.T, False, fweights=[1, 2, 3, 1], aweights=[2, 1, 1, 4]),
    Call("corrcoef", V),
    *each("polyadd polysub polymul polyval", V, W),
    *each("polyder polyint vander", V, 2),
    Call("polyint", V, 2, [3, 4]),
    Call("linspace", V, M, 4, retstep=True, axis=-1),
    Call("logspace", V, 1, 3, False, 2),
    Call("geomspace", FRACTIONS, 8, 4, axis=1),
    Call("meshgrid", V, W, V[:2]),
    Call("meshgrid", V, W, sparse=True, indexing="ij"),
]

OTHERS = [
    *each("floor ceil trunc fix rint around round sign argmax argmin count_nonzero size signbit", 3 * M),
    *each("around round", 300 * M, -1),
    Call("around", M, 2),
    *each("add multiply divide floor_divide remainder fmod divmod gcd lcm maximum", WHOLE, DIVISORS),
    *each("bitwise_and bitwise_or bitwise_xor equal not_equal less less_equal greater greater_equal", WHOLE, DIVISORS),
    *each("isin in1d array_equal array_equiv isclose", WHOLE, DIVISORS),
    *each("invert bitwise_not sum cumprod diff sin sometrue ones_like zeros_like tril isnan", WHOLE),
    *each("logical_and logical_or logical_xor", M > 0, V > 0),
    *each("logical_not diff absolute", M > 0),
    *each("isfinite isinf isnan isposinf isneginf", ODD),
    *each("isclose array_equal", ODD, ODD, equal_nan=True),
    *each("isclose array_equal array_equiv maximum", ODD, ODD[::-1]),
    *each("logaddexp logaddexp2", 1000 * V, 999.0),
    *each("nansum nanmean nanvar nanstd nanmax nanmin nancumsum", HOLES, 1),
    Call("amax", M, 1, initial=0, where=N > 0),
    *each("zeros ones eye identity tri arange bartlett blackman hamming hanning diag_indices", 5),
    *each("eye tri tril_indices triu_indices", 3, 1, 4),
    *each("tril_indices_from triu_indices_from", M, -1),
    *each("arange linspace logspace geomspace", 1, 2.5, 4),
    Call("arange", 2**24, 2**24 + 3),
    Call("linspace", 0, 1, 1),
    Call("array", [[1, 2.5]], ndmin=3),
    Call("full_like", WHOLE, 2.5, shape=(2, 2)),
    Call("tile", V, (0, 2)),
    Call("ix_", DIVISORS, DIVISORS[:2]),
    Call("unique", ints([1, 1, 2, 5, 2]), return_inverse=True),
    Call("piecewise", W, [W < -1, W > 1], [abs, 5, lambda x: 2 * x]),
    Call("searchsorted", V, M, "right", np.argsort(V)),
    *(Call("digitize", WHOLE, edges, right) for edges in ([0, 4, 9], [9, 4, 0]) for right in (False, True)),
    *(Call("unravel_index", PLACES, (2, 3), order) for order in "CF"),
    Call("bincount", PLACES[:, 0], V[:3], 6),
    Call("histogram_bin_edges", np.ones(3, np.float32), 2),
    Call("histogram", M, 3, weights=N),
    Call("histogram", M, [-1, 0, 0.25, 1.0], density=True),
    Call("histogram2d", M[0], M[1], (2, 3), [(-1, 1), (-2, 2)], density=True),
    Call("histogramdd", M.T, 2, weights=V),
]
