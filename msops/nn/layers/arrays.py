"""Layers without weights that rearrange, select or encode their input."""

from collections.abc import Sequence

from ...core.checks import checked
from ...core.operands import normal_axis, require_min_rank
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.sparse.tensors import COOTensor
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...ops.functional.arrays import matrix_diag, matrix_diag_part, matrix_set_diag
from ..cell import Cell

__all__ = """
    Identity MatrixDiag MatrixDiagPart MatrixSetDiag OneHot Roll SparseTensorDenseMatmul SparseToDense
    TimeDistributed Tril Triu Unflatten
""".split()  # noqa: SIM905


class Identity(Cell):
    """Its input."""

    def construct(self, x: Tensor) -> Tensor:
        return x


class Unflatten(Cell):
    """Splits one axis into several, of `unflattened_size`."""

    @checked
    def __init__(self, axis: int, unflattened_size: Sequence[int]) -> None:
        super().__init__()
        self.axis, self.unflattened_size = axis, tuple(unflattened_size)

    def construct(self, x: Tensor) -> Tensor:
        axis = normal_axis(self.axis, op.rank(x))
        return op.reshape(x, (*x.shape[:axis], *self.unflattened_size, *x.shape[axis + 1 :]))


class OneHot(Cell):
    """A new axis of length `depth`, with `on_value` at each index and `off_value` elsewhere."""

    def __init__(
        self,
        axis: int = -1,
        depth: int = 1,
        on_value: float = 1.0,
        off_value: float = 0.0,
        dtype: mstype.DType = mstype.float32,
    ) -> None:
        super().__init__()
        self.onehot = op.OneHot(axis)
        self.depth, self.on_value, self.off_value, self.dtype = depth, on_value, off_value, dtype

    def construct(self, indices: Tensor) -> Tensor:
        return self.onehot(indices, self.depth, op.cast(self.on_value, self.dtype), op.cast(self.off_value, self.dtype))


class Roll(Cell):
    """Moves the elements `shift` places along `axis`, in a circle."""

    def __init__(self, shift: int | Sequence[int], axis: int | Sequence[int]) -> None:
        super().__init__()
        self.shift, self.axis = ([each] if isinstance(each, int) else each for each in (shift, axis))
        self.roll = op.Roll(shift, axis)

    def construct(self, x: Tensor) -> Tensor:
        return self.roll(x)


class Tril(Cell):
    """Each matrix, with zeros above diagonal k."""

    def construct(self, x: Tensor, k: int = 0) -> Tensor:
        return op.Tril(k)(x)


class Triu(Cell):
    """Each matrix, with zeros below diagonal k."""

    def construct(self, x: Tensor, k: int = 0) -> Tensor:
        return op.Triu(k)(x)


class MatrixDiag(Cell):
    """Matrices with the rows of x as their diagonals."""

    def construct(self, x: Tensor) -> Tensor:
        return matrix_diag(x)


class MatrixDiagPart(Cell):
    """The diagonal of each matrix."""

    def construct(self, x: Tensor) -> Tensor:
        return matrix_diag_part(x)


class MatrixSetDiag(Cell):
    """Each matrix, with its diagonal replaced."""

    def construct(self, x: Tensor, diagonal: Tensor) -> Tensor:
        return matrix_set_diag(x, diagonal)


class SparseToDense(Cell):
    """A sparse tensor, with its zeros written out."""

    def construct(self, sparse_tensor: COOTensor) -> Tensor:
        if not isinstance(sparse_tensor, COOTensor):
            raise TypeError(f"For 'SparseToDense', the input must be a sparse tensor, but got {sparse_tensor!r}")
        return op.SparseToDense()(*sparse_tensor.to_tuple())


class SparseTensorDenseMatmul(Cell):
    """A sparse matrix times a dense one. `adjoint_st` and `adjoint_dt` transpose them first."""

    def __init__(self, adjoint_st: bool = False, adjoint_dt: bool = False) -> None:
        super().__init__()
        self.adj_st, self.adj_dt = adjoint_st, adjoint_dt
        self.sparse_dense_matmul = op.SparseTensorDenseMatmul(adjoint_st, adjoint_dt)

    def construct(self, indices: Tensor, values: Tensor, sparse_shape: tuple[int, int], dense: Tensor) -> Tensor:
        return self.sparse_dense_matmul(indices, values, sparse_shape, dense)


class TimeDistributed(Cell):
    """Applies a layer to each time step: one by one, or all at once with time merged into `reshape_with_axis`.

    After such a merge, time stays beside that axis.
    """

    @checked
    def __init__(self, layer: Cell | Primitive, time_axis: int, reshape_with_axis: int | None = None) -> None:
        super().__init__()
        self.layer, self.time_axis, self.reshape_with_axis = layer, time_axis, reshape_with_axis

    def construct(self, inputs: Tensor) -> Tensor:
        rank = op.rank(inputs)
        require_min_rank("inputs", inputs, 3)
        time = self.time_axis % rank
        if self.reshape_with_axis is None:
            return op.Stack(time)([self.layer(step) for step in op.Unstack(time)(inputs)])
        other = self.reshape_with_axis % rank
        beside = other + 1 if time > other else other - 1
        order = [axis for axis in range(rank) if axis != time]
        order.insert(beside, time)
        x, first = op.transpose(inputs, order), min(beside, other)
        pair = x.shape[first : first + 2]
        y = self.layer(op.reshape(x, (*x.shape[:first], -1, *x.shape[first + 2 :])))
        if op.shape(y)[first : first + 1] != (pair[0] * pair[1],):
            raise ValueError(f"For 'TimeDistributed', the layer must keep axis {first}, but gave shape {y.shape}")
        return op.reshape(y, (*y.shape[:first], *pair, *y.shape[first + 1 :]))
