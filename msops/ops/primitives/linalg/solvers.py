"""Inverses, determinants, solvers and factorisations. Matrices are the last two axes; the others are a batch."""

import numpy as np

from ....core.checks import NonNegative
from ....core.operands import (
    Array,
    Floats,
    FloatTensor,
    Inexact,
    IntTensor,
    NumberTensor,
    require_min_rank,
    require_rank,
    require_shape,
    require_square,
)
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap


def _adjoint(x: Array) -> Array:
    return x.swapaxes(-1, -2).conj()


def _transposed(x: Tensor) -> Tensor:
    return x.swapaxes(-1, -2)


def _product(a: Tensor, b: Tensor, transpose_a: bool = False, transpose_b: bool = False) -> Tensor:
    return op.BatchMatMul(transpose_a, transpose_b)(a, b)


def _for_each_matrix(x: Tensor) -> Tensor:
    return op.reshape(x, (*x.shape, 1, 1))


def _right_sides(draw: Draw, matrix: Array) -> Array:
    return draw.floats((*matrix.shape[:-1], draw.side(1, 2)))


class OnSquares(Primitive, family=True):
    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(cls.sample_matrix(draw))

    @staticmethod
    def sample_matrix(draw: Draw) -> Array:
        """A heavy diagonal keeps it far from singular."""
        side = draw.side(1, 3)
        x = draw.floats((*draw.shape(max_rank=1, min_side=1, max_side=2), side, side), -0.4, 0.4)
        return x + np.eye(side, dtype=x.dtype) * draw.choice(2, -2)


@attributes
class MatrixInverse(OnSquares):
    """The inverse of each matrix, or if `adjoint` of its conjugate transpose."""

    adjoint: bool = False

    def kernel(self, x: Inexact) -> Array:
        require_square("x", x)
        return np.linalg.inv(_adjoint(x) if self.adjoint else x)

    def grad(self, dout: Tensor, out: Tensor) -> Tensor:
        dx = -_product(out, _product(dout, out, transpose_b=True), transpose_a=True)
        return _transposed(dx) if self.adjoint else dx

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(cls.sample_matrix(draw), adjoint=draw.boolean())


class MatrixDeterminant(OnSquares, functions=["matrix_determinant"]):
    """The determinant of each matrix."""

    def kernel(self, x: Inexact) -> Array:
        require_square("x", x)
        return np.linalg.det(x)

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        return _for_each_matrix(dout * out) * MatrixInverse(adjoint=True)(x)


class LogMatrixDeterminant(OnSquares, functions=["log_matrix_determinant"]):
    """The sign of each determinant, and the logarithm of its absolute value."""

    outputs = ("sign", "log")

    def kernel(self, x: Inexact) -> tuple[Array, Array]:
        require_square("x", x)
        sign, log = np.linalg.slogdet(x)
        return sign, log.astype(x.dtype)

    def grad(self, dlog: Tensor, x: Tensor) -> Tensor:
        return _for_each_matrix(dlog) * MatrixInverse(adjoint=True)(x)


class MatrixExp(OnSquares, functions=["matrix_exp"]):
    """Σ xᵏ / k!, in matrix powers."""

    def kernel(self, x: Inexact) -> Array:
        from scipy.linalg import expm

        require_square("x", x)
        return expm(x).astype(x.dtype)

    def grad(self, dout: Tensor, x: Tensor) -> Tensor:
        """The top right block of exp [[xᵀ, dout], [0, xᵀ]]."""
        side, flipped, beside = x.shape[-1], _transposed(x), op.Concat(-1)
        blocks = op.Concat(-2)([beside([flipped, dout]), beside([op.zeros_like(x), flipped])])
        return self(blocks)[..., :side, side:]


@attributes
class MatrixSolve(OnSquares):
    """The solution of matrix · out = rhs. If `adjoint`, with the conjugate transpose of the matrix."""

    adjoint: bool = False

    def kernel(self, matrix: Inexact, rhs: Inexact) -> Array:
        require_square("matrix", matrix)
        require_min_rank("rhs", rhs, 2)
        require_shape("rhs", rhs, (*rhs.shape[:-2], matrix.shape[-1], rhs.shape[-1]))
        return np.linalg.solve(_adjoint(matrix) if self.adjoint else matrix, rhs)

    def grad(self, dout: Tensor, matrix: Tensor, out: Tensor) -> tuple[Tensor, Tensor]:
        drhs = MatrixSolve(not self.adjoint)(matrix, dout)
        dmatrix = -_product(drhs, out, transpose_b=True)
        return _transposed(dmatrix) if self.adjoint else dmatrix, drhs

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        matrix = cls.sample_matrix(draw)
        return Call(matrix, _right_sides(draw, matrix), adjoint=draw.boolean())


def _triangle(x: Tensor, upper: bool, strict: bool = False) -> Tensor:
    lower_part = np.tri(x.shape[-2], x.shape[-1], k=-1 if upper != strict else 0, dtype=bool)
    return op.keep_where(wrap(~lower_part if upper else lower_part), x)


@attributes
class FromCholesky(OnSquares, family=True):
    upper: bool = False

    def whole(self, factor: Tensor) -> Tensor:
        """The matrix that has this factor."""
        require_square("factor", factor)
        triangle = _triangle(factor, self.upper)
        return _product(triangle, triangle, self.upper, not self.upper)


class CholeskyInverse(FromCholesky):
    """The inverse of L · Lᵀ, given L; or if `upper` of Uᵀ · U, given U."""

    def compose(self, factor: FloatTensor) -> Tensor:
        return MatrixInverse()(self.whole(factor))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(cls.sample_matrix(draw), upper=draw.boolean())


class CholeskySolve(FromCholesky):
    """The solution of L · Lᵀ · out = rhs, given L; or if `upper` of Uᵀ · U · out = rhs, given U."""

    def compose(self, rhs: FloatTensor, factor: FloatTensor) -> Tensor:
        return MatrixSolve()(self.whole(factor), rhs)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        factor = cls.sample_matrix(draw)
        return Call(_right_sides(draw, factor), factor, upper=draw.boolean())


@attributes
class LuUnpack(OnSquares):
    """The matrices P, L and U of a factorisation P · L · U that is packed as LAPACK packs it.

    It gives all three, whatever the attributes say. It is `ops.lu_unpack` that leaves some out.
    """

    outputs = ("p", "lower", "upper")

    unpack_data: bool = True
    unpack_pivots: bool = True

    def compose(self, lu_data: NumberTensor, lu_pivots: IntTensor) -> tuple[Tensor, Tensor, Tensor]:
        require_min_rank("lu_data", lu_data, 2)
        rows, rank = lu_data.shape[-2], min(lu_data.shape[-2:])
        require_shape("lu_pivots", lu_pivots, (*lu_data.shape[:-2], rank))
        dtype = lu_data.array.dtype
        lower = _triangle(lu_data[..., :rank], upper=False, strict=True) + wrap(np.eye(rows, rank, dtype=dtype))
        upper = _triangle(lu_data[..., :rank, :], upper=True)
        return wrap(_permutation(lu_pivots.frozen(), rows).astype(dtype)), lower, upper

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        lu_data = cls.sample_matrix(draw)
        return Call(lu_data, draw.ints(lu_data.shape[:-1], 1, lu_data.shape[-1]))


def _permutation(pivots: Array, rows: int) -> Array:
    """Row i was swapped with row `pivots[i]`, counted from 1, for each i in turn."""
    if ((pivots < 1) | (pivots > rows)).any():
        raise ValueError(f"the pivots must be from 1 to {rows}")
    order = np.tile(np.arange(rows), (*pivots.shape[:-1], 1))
    for row in range(pivots.shape[-1]):
        other = pivots[..., row, None].astype(int) - 1
        displaced = order[..., row, None].copy()
        order[..., row, None] = np.take_along_axis(order, other, -1)
        np.put_along_axis(order, other, displaced, -1)
    return np.arange(rows)[:, None] == order[..., None, :]


class LuSolve(OnSquares):
    """The solution of A · out = rhs, given the packed LU factorisation of A."""

    def compose(self, rhs: FloatTensor, lu_data: FloatTensor, lu_pivots: IntTensor) -> Tensor:
        p, lower, upper = LuUnpack()(lu_data, lu_pivots)
        return MatrixSolve()(upper, MatrixSolve()(_product(p, lower), rhs))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        lu_data, lu_pivots = LuUnpack.sample(draw).inputs
        return Call(_right_sides(draw, lu_data), lu_data, lu_pivots)


@attributes
class Lstsq(OnSquares):
    """The shortest solution that minimises |x · out - a|² + l2_regularizer · |out|². `fast` only chose a method."""

    fast: bool = True
    l2_regularizer: NonNegative = 0.0

    def kernel(self, x: Floats, a: Floats) -> Array:
        require_rank("x", x, 2)
        require_rank("a", a, 1, 2)
        require_shape("a", a, (len(x), *a.shape[1:]))
        penalty = np.sqrt(self.l2_regularizer) * np.eye(x.shape[1])
        targets = np.concatenate([a.reshape(len(a), -1), np.zeros((len(penalty), a[:1].size))])
        return np.linalg.lstsq(np.concatenate([x, penalty]), targets, rcond=None)[0]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        square = cls.sample_matrix(draw)
        x = square.reshape(-1, square.shape[-1])
        return Call(x, _right_sides(draw, x), l2_regularizer=draw.choice(0.0, draw.number(0, 1)))


@attributes
class Svd(Primitive):
    """s, u and v such that a = u · diag(s) · vᵀ. Without `compute_uv`, u and v are empty."""

    outputs = ("s", "u", "v")

    full_matrices: bool = False
    compute_uv: bool = True

    def kernel(self, a: Floats) -> tuple[Array, Array, Array]:
        require_min_rank("a", a, 2)
        u, s, vt = np.linalg.svd(a, self.full_matrices)
        return (s, u, _adjoint(vt)) if self.compute_uv else (s, np.zeros(0), np.zeros(0))

    def grad(self, ds: Tensor, du: Tensor, dv: Tensor, a: Tensor) -> Tensor:
        s, u, v = Svd()(a)
        rank, row = s.shape[-1], op.expand_dims(s, -2)
        da = _product(u * op.expand_dims(ds, -2), v, transpose_b=True)
        if not self.compute_uv:
            return da
        if du.frozen()[..., rank:].any() or dv.frozen()[..., rank:].any():
            raise RuntimeError("Svd has no gradient through the extra columns of 'full_matrices': they are not unique")
        return da + _turning(u, du[..., :rank], row, v) + _transposed(_turning(v, dv[..., :rank], row, u))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(2, 2, min_side=1, max_side=3)
        a = draw.floats(shape, 0.05, 0.15)
        spread = np.eye(*shape, dtype=a.dtype) * np.arange(shape[1], 0, -1, dtype=a.dtype)  # distinct singular values
        return Call(a + spread, compute_uv=draw.boolean())


def _turning(u: Tensor, du: Tensor, s: Tensor, v: Tensor) -> Tensor:
    """What the gradient of the left singular vectors adds to that of the matrix. `s` is a row."""
    within = _product(u, du, transpose_a=True)
    rotation = op.DivNoNan()(within - _transposed(within), s * s - _transposed(s * s))
    outside = op.DivNoNan()(du - _product(u, within), s)
    return _product(_product(u, rotation * s) + outside, v, transpose_b=True)


class Geqrf(Primitive):
    """The QR factorisation as LAPACK packs it: R above Householder vectors; and their coefficients."""

    outputs = ("packed", "tau")

    def kernel(self, x: Inexact) -> tuple[Array, Array]:
        require_min_rank("x", x, 2)
        packed, tau = np.linalg.qr(x, "raw")
        return packed.swapaxes(-1, -2), tau

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape(2, 2, min_side=1)))


class Orgqr(OnSquares):
    """The first columns of the product of the Householder reflections that Geqrf packed."""

    def kernel(self, x: Inexact, tau: Inexact) -> Array:
        require_min_rank("x", x, 2)
        require_rank("tau", tau, x.ndim - 1)
        if not x.shape[-2] >= x.shape[-1] >= tau.shape[-1]:
            raise ValueError("'x' must have no more columns than rows, and 'tau' no more than that many elements")
        q = np.broadcast_to(np.eye(*x.shape[-2:], dtype=x.dtype), x.shape)
        vectors = np.tril(x, -1) + q
        for i in reversed(range(tau.shape[-1])):
            vector = vectors[..., i, None]
            q = q - tau[..., i, None, None] * vector @ (_adjoint(vector) @ q)
        return q

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = cls.sample_matrix(draw)
        return Call(x, draw.floats(x.shape[:-1], 0, 1))


@attributes
class LuUnpackGrad(Primitive):
    """What the gradients of LuUnpack's L and U each add to that of `lu_data`. One whose flag is off adds zeros."""

    outputs = ("from_lower", "from_upper")

    L_grad_flag: bool
    U_grad_flag: bool

    def compose(self, dlower: NumberTensor, dupper: NumberTensor, lu_data: NumberTensor) -> tuple[Tensor, Tensor]:
        require_min_rank("lu_data", lu_data, 2)
        *batch, rows, columns = lu_data.shape
        rank, unpadded = min(rows, columns), [(0, 0)] * len(batch)
        require_shape("dlower", dlower, (*batch, rows, rank))
        require_shape("dupper", dupper, (*batch, rank, columns))
        lower = op.Pad((*unpadded, (0, 0), (0, columns - rank)))(_triangle(dlower, upper=False, strict=True))
        upper = op.Pad((*unpadded, (0, rows - rank), (0, 0)))(_triangle(dupper, upper=True))
        return lower * int(self.L_grad_flag), upper * int(self.U_grad_flag)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        rows, columns = draw.shape(2, 2, 1, 3)
        shapes = (rows, min(rows, columns)), (min(rows, columns), columns), (rows, columns)
        return Call(*map(draw.floats, shapes), L_grad_flag=True, U_grad_flag=True)
