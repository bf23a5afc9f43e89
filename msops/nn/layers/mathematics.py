"""Mathematics in the form of cells. None has a weight."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, Positive, PositiveInt, checked, describe
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...ops import functional
from ...ops.functional.formulas import log_beta
from ..cell import Cell

__all__ = [
    "ClipByNorm",
    "DiGamma",
    "IGamma",
    "L1Regularizer",
    "LBeta",
    "LGamma",
    "LinSpace",
    "MatDet",
    "MatInverse",
    "MatMul",
    "Moments",
    "Norm",
    "Range",
    "ReduceLogSumExp",
]


def _require_floats(cell: Cell, *inputs: Any) -> None:
    if not all(isinstance(x, Tensor) and x.array.dtype.kind == "f" and x.dtype is inputs[0].dtype for x in inputs):
        raise TypeError(f"'{type(cell).__name__}' takes float tensors of one dtype, but got {describe(inputs)}")


class MatMul(Cell):
    """The matrix product by NumPy's rules for vectors and batches, of operands that may be transposed first."""

    @checked
    def __init__(self, transpose_x1: bool = False, transpose_x2: bool = False) -> None:
        super().__init__()
        self.transpose_x1, self.transpose_x2 = transpose_x1, transpose_x2

    def construct(self, x1: Tensor, x2: Tensor) -> Tensor:
        x1 = x1.swapaxes(-1, -2) if self.transpose_x1 and x1.ndim > 1 else x1
        x2 = x2.swapaxes(-1, -2) if self.transpose_x2 and x2.ndim > 1 else x2
        return functional.matmul(x1, x2)


class MatInverse(Cell):
    """The inverse of a symmetric, positive definite matrix."""

    def construct(self, a: Tensor) -> Tensor:
        return op.MatrixInverse()(a)


class MatDet(Cell):
    """The determinant of a symmetric, positive definite matrix."""

    def construct(self, a: Tensor) -> Tensor:
        return op.matrix_determinant(a)


class Moments(Cell):
    """The mean and the (biased) variance over some axes; by default over all."""

    @checked
    def __init__(self, axis: int | tuple[int, ...] | None = None, keep_dims: bool | None = None) -> None:
        super().__init__()
        self.axis, self.keep_dims = () if axis is None else axis, bool(keep_dims)

    def construct(self, x: Tensor) -> tuple[Tensor, Tensor]:
        _require_floats(self, x)
        wide = op.cast(x, mstype.float32) if x.dtype is mstype.float16 else x
        mean = functional.mean(wide, self.axis, keep_dims=True)
        variance = functional.mean(op.square(wide - op.stop_gradient(mean)), self.axis, self.keep_dims)
        return op.cast(op.reshape(mean, variance.shape), x.dtype), op.cast(variance, x.dtype)


class Norm(Cell):
    """√(Σ x²) over some axes; by default over all."""

    @checked
    def __init__(self, axis: int | Sequence[int] = (), keep_dims: bool = False) -> None:
        super().__init__()
        self.axis, self.keep_dims = axis, keep_dims

    def construct(self, x: Tensor) -> Tensor:
        return op.sqrt(op.ReduceSum(self.keep_dims)(op.square(x), self.axis))

    def extend_repr(self) -> str:
        return f"axis={self.axis}, keep_dims={self.keep_dims}"


class ClipByNorm(Cell):
    """x, scaled down where its Euclidean norm over `axis` is above `clip_norm`. float16 gives float32."""

    def __init__(self, axis: int | Sequence[int] | None = None) -> None:
        super().__init__()
        self.clip_by_norm = op.ClipByNorm(axis)
        self.axis = self.clip_by_norm.axis

    def construct(self, x: Tensor, clip_norm: Tensor | float) -> Tensor:
        if not isinstance(clip_norm, Tensor) or clip_norm.array.dtype.kind != "f":
            clip_norm = op.cast(clip_norm, mstype.float32)
        return self.clip_by_norm(x, clip_norm)


class L1Regularizer(Cell):
    """scale · Σ |weights|."""

    @checked
    def __init__(self, scale: Positive) -> None:
        super().__init__()
        self.scale = Tensor(scale, mstype.float32)

    def construct(self, weights: Tensor) -> Tensor:
        return self.scale * op.reduce_sum(op.abs(weights))


class ReduceLogSumExp(Cell):
    """log Σ exp(x) over some axes."""

    @checked
    def __init__(self, axis: int | Sequence[int], keep_dims: bool = False) -> None:
        super().__init__()
        self.axis, self.keep_dims = axis, keep_dims

    def construct(self, x: Tensor) -> Tensor:
        _require_floats(self, x)
        return functional.logsumexp(x, self.axis, self.keep_dims)


class LGamma(Cell):
    """log |Γ(x)|."""

    def construct(self, x: Tensor) -> Tensor:
        return op.lgamma(x)


class DiGamma(Cell):
    """The derivative of log Γ(x)."""

    def construct(self, x: Tensor) -> Tensor:
        return op.digamma(x)


class IGamma(Cell):
    """The regularised lower incomplete gamma function."""

    def construct(self, a: Tensor, x: Tensor) -> Tensor:
        return op.Igamma()(a, x)


class LBeta(Cell):
    """log Γ(x) + log Γ(y) - log Γ(x + y)."""

    def construct(self, x: Tensor, y: Tensor) -> Tensor:
        _require_floats(self, x, y)
        return log_beta(x, y)


class Range(Cell):
    """The numbers from `start` up to `limit` in steps of `delta`; without a limit, from 0 up to `start`."""

    @checked
    def __init__(
        self, start: float, limit: float | None = None, delta: Annotated[float, Must("not 0", bool)] = 1
    ) -> None:
        super().__init__()
        values = np.arange(0, start, delta) if limit is None else np.arange(start, limit, delta)
        self.result_tensor = Tensor(values, mstype.float32 if values.dtype.kind == "f" else mstype.int32)

    def construct(self) -> Tensor:
        return op.identity(self.result_tensor)


class LinSpace(Cell):
    """`num` evenly spaced numbers, of which `start` is the first and `stop` the last."""

    @checked
    def __init__(self, start: float, stop: float, num: PositiveInt) -> None:
        super().__init__()
        self.result_tensor = Tensor(np.linspace(start, stop, num), mstype.float32)

    def construct(self) -> Tensor:
        return op.identity(self.result_tensor)
