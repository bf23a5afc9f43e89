"""Special functions by their integrals and series, and linear algebra by its defining equations."""

import cmath
import itertools
import math

import numpy as np
from scipy import integrate, linalg, special
from scipy.spatial import distance

from . import judge, witness
from .basics import each


def slope(function, x):
    """By a five-point difference."""
    near, far = (function(x + step) - function(x - step) for step in (2e-4, 4e-4))
    return (8 * near - far) / 24e-4


def igamma(a, x):
    return sum(x ** (a + k) / math.gamma(a + k + 1) for k in range(50)) * math.exp(-x)


def mvlgamma(x, p):
    return p * (p - 1) / 4 * math.log(math.pi) + sum(each(math.lgamma)(x - i / 2) for i in range(p))


def zeta(x, q):
    return integrate.quad(
        lambda t: t ** (x - 1) * math.exp(-q * t) / -math.expm1(-t), 0, 60, epsabs=1e-11, epsrel=1e-11
    )[0] / math.gamma(x)


for name, function in {
    "Lgamma": math.lgamma,
    "Polygamma": lambda x: slope(math.lgamma, x),
    "Igamma": igamma,
    "Igammac": lambda a, x: 1 - igamma(a, x),
    "IgammaGradA": lambda a, x: slope(lambda a: igamma(a, x), a),
    "Zeta": zeta,
    "Betainc": lambda a, b, x: x**a * special.hyp2f1(a, 1 - b, a + 1, x) / (a * special.beta(a, b)),
    "AbsGrad": lambda x, dy: dy * ((x > 0) - (x < 0)),
    "SqrtGrad": lambda y, dy: dy * slope(math.sqrt, y * y),
    "RsqrtGrad": lambda y, dy: -dy * y**3 / 2,
    "ReciprocalGrad": lambda y, dy: -dy * y**2,
    "InvGrad": lambda y, dy: -dy * y**2,
    "AsinGrad": lambda x, dy: dy * slope(math.asin, x),
    "ACosGrad": lambda x, dy: dy * slope(math.acos, x),
    "AtanGrad": lambda x, dy: dy * slope(math.atan, x),
    "AsinhGrad": lambda y, dy: dy * slope(math.asinh, math.sinh(y)),
    "AcoshGrad": lambda y, dy: dy * slope(math.acosh, math.cosh(y)),
    "LogitGrad": lambda dy, x: dy * (1 / x + 1 / (1 - x)),
    "Real": lambda z: z.real,
    "Imag": lambda z: z.imag,
    "ComplexAbs": abs,
    "Angle": cmath.phase,
}.items():
    witness(name)(each(function))

# SciPy's functions of any order are other code than its functions of orders 0 and 1.
for kind, order in itertools.product(["J", "Y", "I", "K", "Ie", "Ke"], (0, 1)):
    general = getattr(special, f"{kind[0].lower()}v{kind[1:]}")
    witness(f"Bessel{kind[0]}{order}{kind[1:]}")(lambda x, general=general, order=order: general(order, x))

witness("Logit")(lambda x, eps: -np.log(1 / x.clip(eps, 1 - eps) - 1))
witness("Mvlgamma")(mvlgamma)
witness("MvlgammaGrad")(lambda dy, x, p: dy * slope(lambda x: mvlgamma(x, p), x))
witness("Conj")(lambda z: 2 * z.real - z)
witness("Complex")(lambda x, y: x + 1j * y)


def shares(wins):
    def gradients(x, y, dout):
        places = np.broadcast_to(np.arange(y.size).reshape(y.shape), x.shape)
        return dout * wins(x, y), np.bincount(places.ravel(), np.ravel(dout * ~wins(x, y)), y.size).reshape(y.shape)

    return gradients


for name, wins in {"Maximum": np.greater_equal, "Minimum": np.less_equal}.items():
    witness(f"{name}Grad")(shares(wins))
    witness(f"{name}GradGrad")(lambda x, y, a, b, wins=wins: (0 * x, 0 * y, np.where(wins(x, y), a, b)))

witness("L2Loss")(lambda x: np.vdot(x, x) / 2)
witness("SquareSumAll")(lambda x, y: (np.vdot(x, x), np.vdot(y, y)))
witness("LpNorm")(lambda x, axis, p, keep_dims: np.linalg.norm(x, p, axis, keep_dims))
witness("Cdist")(lambda x, y, p: np.linalg.norm(x[..., None, :] - y[..., None, :, :], p, -1))
witness("Pdist")(lambda x, p: distance.pdist(x, "minkowski", p=p))
witness("ClipByNorm")(lambda x, limit, axis: x / np.maximum(np.linalg.norm(x, axis=axis, keepdims=True) / limit, 1))
witness("HistogramFixedWidth")(lambda x, range, nbins: np.histogram(x.clip(*range), nbins, range)[0])
witness("Histogram")(lambda x, bins, min, max: np.histogram(x, bins, (min, max))[0])
witness("Bucketize")(lambda x, boundaries: sum(x >= boundary for boundary in boundaries))


@witness("CdistGrad")
def cdist_grad(dy, x, y, distances):
    apart = x[..., None, :] - y[..., None, :, :]
    return (dy[..., None] * apart / distances[..., None]).sum(-2)


@witness("Renorm")
def renorm(x, p, dim, maxnorm):
    parts = [part / max(np.linalg.norm(part.ravel(), p) / maxnorm, 1) for part in np.moveaxis(x, dim, 0)]
    return np.stack(parts, dim)


@witness("ReduceStd")
def std(x, axis, unbiased, keep_dims):
    return x.std(axis, ddof=unbiased, keepdims=keep_dims), x.mean(axis, keepdims=keep_dims)


@judge("Median")
def median(result, x, global_median, axis, keep_dims):
    values, indices = result
    where = {} if global_median else {"axis": axis, "keepdims": keep_dims}
    np.testing.assert_array_equal(values, np.quantile(x, 0.5, method="lower", **where), strict=True)
    if not global_median:
        found = np.take_along_axis(x, indices if keep_dims else np.expand_dims(indices, axis), axis)
        assert (found.ravel() == values.ravel()).all()


def per_matrix(function, *batches):
    return np.array([*map(function, *batches)]) if batches[0].ndim > 2 else function(*batches)


def determinant(x):
    """Leibniz's formula."""
    return sum(
        (-1) ** sum(a > b for a, b in itertools.combinations(order, 2)) * x[..., range(len(order)), order].prod(-1)
        for order in itertools.permutations(range(x.shape[-1]))
    )


def inverse(x, adjoint=False):
    return np.linalg.pinv(x.swapaxes(-1, -2) if adjoint else x)


def cholesky_solve(rhs, factor, upper):
    return per_matrix(lambda factor, rhs: linalg.cho_solve((factor, not upper), rhs), factor, rhs)


def lu_solve(rhs, packed, pivots):
    return per_matrix(lambda packed, pivots, rhs: linalg.lu_solve((packed, pivots - 1), rhs), packed, pivots, rhs)


def identities(x):
    return np.broadcast_to(np.eye(x.shape[-1]), x.shape)


witness("MatrixInverse")(inverse)
witness("MatrixDeterminant")(determinant)
witness("LogMatrixDeterminant")(lambda x: (np.sign(determinant(x)), np.log(abs(determinant(x)))))
witness("MatrixExp")(lambda x: sum(np.linalg.matrix_power(x, k) / float(math.factorial(k)) for k in range(30)))
witness("MatrixSolve")(lambda x, rhs, adjoint: inverse(x, adjoint) @ rhs)
witness("CholeskySolve")(cholesky_solve)
witness("CholeskyInverse")(lambda factor, upper: cholesky_solve(identities(factor), factor, upper))
witness("LuSolve")(lu_solve)
witness("Lstsq")(lambda x, a, l2_regularizer: inverse(x.T @ x + l2_regularizer * np.eye(x.shape[1])) @ x.T @ a)
witness("Orgqr")(lambda x, tau: per_matrix(lambda x, tau: linalg.lapack.dorgqr(x, tau)[0], x, tau))
witness("Ger")(lambda x, y: x[:, None] @ y[None])
witness("Trace")(lambda x: sum(x[i, i] for i in range(min(x.shape))))
witness("TraceGrad")(lambda dy, shape: dy * np.eye(*shape))
witness("Cross")(lambda x, y, dim: np.roll(x * np.roll(y, -1, dim) - y * np.roll(x, -1, dim), -1, dim))
witness("Einsum")(lambda operands, equation: np.einsum(equation, *(x.astype(float) for x in operands)))


def assert_product(product, x):
    np.testing.assert_allclose(product, x, atol=200 * np.finfo(product.dtype).eps if product.itemsize > 2 else 0.03)


@judge("LuUnpack")
def lu_unpack(result, packed, pivots):
    p, lower, upper = result
    assert (lower == np.tril(lower)).all() and (upper == np.triu(upper)).all()
    assert_product(
        lu_solve((p @ lower @ upper).astype(float), packed.astype(float), pivots).astype(p.dtype), identities(packed)
    )


@judge("Svd")
def svd(result, a, compute_uv):
    s, u, v = result
    assert_product(s, np.sqrt(np.linalg.eigvalsh(a.astype(float) @ a.T)[::-1][: len(s)]))
    if compute_uv:
        assert_product(u * s @ v.T, a)


@judge("Geqrf")
def geqrf(result, x):
    packed, tau = result
    q = linalg.lapack.dorgqr(packed[:, : len(tau)], tau)[0]
    assert_product((q @ np.triu(packed)[: len(tau)]).astype(x.dtype), x)


@witness("TridiagonalMatMul")
def tridiagonal(upper, main, lower, rhs):
    return (np.diag(upper[0, :-1], 1) + np.diag(main[0]) + np.diag(lower[0, 1:], -1)) @ rhs


def window(shape):
    return lambda length, periodic: shape(np.linspace(0, 1, length, endpoint=not periodic))


witness("BartlettWindow")(window(lambda t: 1 - abs(2 * t - 1)))
witness("BlackmanWindow")(window(lambda t: 0.42 - np.cos(2 * np.pi * t) / 2 + 0.08 * np.cos(4 * np.pi * t)))
witness("FFTWithSize")(lambda x, **_: (x @ linalg.dft(x.shape[-1]))[..., : x.shape[-1] // 2 + 1])


@witness("STFT")
def stft(x, window, n_fft, hop_length, win_length, normalized, onesided, return_complex):
    frames = np.array([x[start : start + n_fft] * window for start in range(0, len(x) - n_fft + 1, hop_length)])
    spectra = (linalg.dft(n_fft, "sqrtn" if normalized else None) @ frames.T)[: n_fft // 2 + 1 if onesided else None]
    return spectra if return_complex else np.stack([spectra.real, spectra.imag], -1)


witness("Centralization")(lambda x, axis: x - x.sum(axis, keepdims=True) / x.shape[axis])
witness("ConfusionMulGrad")(lambda x0, x1, x2, axis: (x0 * x1, (x1 * x2).sum(axis)))


@witness("Col2Im")
def col2im(x, size, kernel_size, dilation, padding, stride):
    height, width = size + 2 * padding
    image, reach = np.zeros((*x.shape[:2], height, width)), dilation * (kernel_size - 1) + 1
    corners = itertools.product(range(0, height - reach + 1, stride), range(0, width - reach + 1, stride))
    for block, (top, left) in enumerate(corners):
        patch = x[..., block].reshape(*x.shape[:2], kernel_size, kernel_size)
        image[..., top : top + reach : dilation, left : left + reach : dilation] += patch
    return image[..., padding : height - padding, padding : width - padding]
