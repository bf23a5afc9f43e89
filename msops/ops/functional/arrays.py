"""Array operators as functions, for those that are more than a ready-made primitive."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.checks import PositiveInt, checked
from ...core.operands import normal_axes, normal_axis
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ..primitives.arrays.padding import as_pairs

__all__ = """
    arange argmax argmin batch_to_space_nd broadcast_to concat intopk masked_fill matrix_diag matrix_diag_part
    matrix_set_diag max meshgrid min mirror_pad narrow one_hot pack pad padding repeat_elements reverse_sequence
    rot90 sequence_mask space_to_batch_nd split squeeze stack top_k unique unique_consecutive unstack
""".split()  # noqa: SIM905


def concat(input_x: Sequence[Tensor], axis: int = 0) -> Tensor:
    """Join tensors along an axis that they have."""
    return op.Concat(axis)(input_x)


def stack(input_x: Sequence[Tensor], axis: int = 0) -> Tensor:
    """Join tensors of one shape along a new axis."""
    return op.Stack(axis)(input_x)


pack = stack


def unstack(input_x: Tensor, axis: int = 0) -> tuple[Tensor, ...]:
    """The slices along an axis, each without that axis."""
    return op.Unstack(axis)(input_x)


def split(input_x: Tensor, axis: int = 0, output_num: int = 1) -> tuple[Tensor, ...]:
    """Cut into `output_num` equal parts along an axis."""
    return op.Split(axis, output_num)(input_x)


def squeeze(input_x: Tensor, axis: int | Sequence[int] = ()) -> Tensor:
    """Drop these axes of length 1, or all such."""
    return op.Squeeze(axis)(input_x)


def broadcast_to(x: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Repeat along new axes and those of length 1, to fill `shape`."""
    return op.BroadcastTo(shape)(x)


@checked
def narrow(inputs: Tensor, axis: int, start: int, length: PositiveInt) -> Tensor:
    """`length` slices along an axis, from `start` on."""
    begin, size = [0] * inputs.ndim, list(inputs.shape)
    axis = normal_axis(axis, inputs.ndim)
    begin[axis], size[axis] = start, length
    return op.slice(inputs, begin, size)


@checked
def repeat_elements(x: Tensor, rep: PositiveInt, axis: int = 0) -> Tensor:
    """Each slice along an axis, `rep` times in a row.

    For a negative axis MindSpore repeated along another, and reshaped the result; models were trained with that.
    """
    shape = list(x.shape)
    shape[normal_axis(axis, x.ndim)] *= rep
    copies = [1] * (x.ndim + 1)
    copies[axis + 1] = rep
    return op.reshape(op.tile(op.expand_dims(x, axis + 1), copies), shape)


@checked
def rot90(x: Tensor, k: int, dims: Sequence[int]) -> Tensor:
    """x after k quarter turns from the first of two axes towards the second."""
    axes = normal_axes(dims, x.ndim)
    if len(axes) != 2 or axes[0] == axes[1]:
        error = RuntimeError if len(axes) == 2 else ValueError
        raise error(f"For 'rot90', 'dims' must be two different axes, but got {dims}")
    for _ in range(k % 4):
        x = op.ReverseV2(axes[1:])(x).swapaxes(*axes)
    return x


def reverse_sequence(x: Tensor, seq_lengths: Tensor, seq_dim: int, batch_dim: int = 0) -> Tensor:
    """Reverse the first `seq_lengths[i]` steps of each sequence i."""
    return op.ReverseSequence(seq_dim, batch_dim)(x, seq_lengths)


def space_to_batch_nd(input_x: Tensor, block_size: int | Sequence[int], paddings: Sequence[Any]) -> Tensor:
    """Pad the spatial axes, then move each position within a block to a part of the batch."""
    return op.SpaceToBatchND(block_size, paddings)(input_x)


def batch_to_space_nd(input_x: Tensor, block_shape: int | Sequence[int], crops: Sequence[Any]) -> Tensor:
    """Interleave blocks of the batch into the spatial axes, then crop. It undoes `space_to_batch_nd`."""
    return op.BatchToSpaceND(block_shape, crops)(input_x)


@checked
def pad(input_x: Tensor, paddings: tuple) -> Tensor:
    """x, with (before, after) zeros on each axis. A negative number removes that many elements."""
    pairs = np.reshape(as_pairs(paddings), (-1, 2))
    added, removed = pairs.clip(0), (-pairs).clip(0)
    padded = op.Pad(tuple(added.tolist()))(input_x)
    if not removed.any():
        return padded
    sizes = padded.shape - removed.sum(1)
    if (sizes <= 0).any():
        raise ValueError(f"For 'pad', the paddings {paddings} leave nothing of shape {input_x.shape}")
    return op.slice(padded, removed[:, 0].tolist(), sizes.tolist())


def mirror_pad(input_x: Tensor, paddings: Tensor, mode: str) -> Tensor:
    """Pad with the input's mirror image: "REFLECT" leaves the edge out, and "SYMMETRIC" repeats it."""
    return op.MirrorPad(mode)(input_x, paddings)


def padding(x: Tensor, pad_dim_size: int = 8) -> Tensor:
    """Lengthen a last axis of 1 to `pad_dim_size`, with zeros."""
    return op.Padding(pad_dim_size)(x)


@checked
def arange(start: float = 0, stop: float | None = None, step: float = 1, rtype: mstype.DType | None = None) -> Tensor:
    """start, start + step, and so on, below `stop`; in int32 if all three are ints, and otherwise in float32."""
    start, stop = (0, start) if stop is None else (start, stop)
    if start >= stop or step <= 0:
        raise ValueError(f"For 'arange', steps of {step} must lead up from {start} to {stop}")
    numbers = np.arange(start, stop, step)
    return Tensor(numbers, rtype or (mstype.float32 if numbers.dtype.kind == "f" else mstype.int32))


def meshgrid(inputs: Sequence[Tensor], indexing: str = "xy") -> tuple[Tensor, ...]:
    """Each vector, repeated over the grid that all of them span. "xy" exchanges the first two axes."""
    return op.Meshgrid(indexing)(inputs)


def one_hot(indices: Tensor, depth: int, on_value: Tensor, off_value: Tensor, axis: int = -1) -> Tensor:
    """A new axis of length `depth`, with `on_value` at each index and `off_value` elsewhere."""
    return op.OneHot(axis)(indices, depth, on_value, off_value)


def ones_at(indices: Tensor, depth: int, dtype: mstype.DType = mstype.float32, axis: int = -1) -> Tensor:
    """`one_hot`, of ones and zeros."""
    return one_hot(indices, depth, Tensor(1, dtype), Tensor(0, dtype), axis)


@checked
def sequence_mask(lengths: Tensor, maxlen: PositiveInt | None = None) -> Tensor:
    """A new last axis that is true below each of `lengths`. By default it is as long as the longest."""
    return op.SequenceMask()(lengths, maxlen or int(lengths.frozen().max(initial=0)))


def _like(x: Tensor, value: Any) -> Tensor:
    return value if isinstance(value, Tensor) else op.scalar_to_tensor(value, op.dtype(x))


def masked_fill(input_x: Tensor, mask: Tensor, value: Any) -> Tensor:
    """`value` where the mask is true, and the input elsewhere."""
    return op.MaskedFill()(input_x, mask, _like(input_x, value))


def matrix_diag(
    x: Tensor, k: Any = 0, num_rows: Any = -1, num_cols: Any = -1, padding_value: Any = 0, align: str = "RIGHT_LEFT"
) -> Tensor:
    """Matrices that hold x on the diagonals k, and `padding_value` elsewhere."""
    return op.MatrixDiagV3(align)(x, k, num_rows, num_cols, _like(x, padding_value))


def matrix_diag_part(x: Tensor, k: Any = 0, padding_value: Any = 0, align: str = "RIGHT_LEFT") -> Tensor:
    """The diagonals k of each matrix. `padding_value` fills the shorter ones."""
    return op.MatrixDiagPartV3(align)(x, k, _like(x, padding_value))


def matrix_set_diag(x: Tensor, diagonal: Tensor, k: Any = 0, align: str = "RIGHT_LEFT") -> Tensor:
    """The matrices of x, with their diagonals k replaced."""
    return op.MatrixSetDiagV3(align)(x, diagonal, k)


def argmax(x: Tensor, axis: int = -1, output_type: mstype.DType = mstype.int32) -> Tensor:
    """The index of the largest value along an axis."""
    return op.Argmax(axis, output_type)(x)


def argmin(x: Tensor, axis: int = -1) -> Tensor:
    """The index of the smallest value along an axis."""
    return op.Argmin(axis)(x)


def max(x: Tensor, axis: int = 0, keep_dims: bool = False) -> tuple[Tensor, Tensor]:
    """The position of the largest value along an axis, and that value."""
    return op.ArgMaxWithValue(axis, keep_dims)(x)


def min(x: Tensor, axis: int = 0, keep_dims: bool = False) -> tuple[Tensor, Tensor]:
    """The position of the smallest value along an axis, and that value."""
    return op.ArgMinWithValue(axis, keep_dims)(x)


def top_k(input_x: Tensor, k: int, sorted: bool = True) -> tuple[Tensor, Tensor]:
    """The k largest values along the last axis, and their indices."""
    return op.TopK(sorted)(input_x, k)


def intopk(x1: Tensor, x2: Tensor, k: int) -> Tensor:
    """For each row of scores x1, whether its class in x2 is among the k highest."""
    return op.InTopK(k)(x1, x2)


def unique(x: Tensor) -> tuple[Tensor, Tensor]:
    """`Unique` for any rank. The positions have the shape of x."""
    y, idx = op.Unique()(x.ravel())
    return y, op.reshape(idx, x.shape)


def unique_consecutive(
    x: Tensor, return_idx: bool = False, return_counts: bool = False, axis: int | None = None
) -> Tensor | tuple[Tensor, ...]:
    """`UniqueConsecutive`, without the results that were not requested."""
    y, idx, counts = op.UniqueConsecutive(return_idx, return_counts, axis)(x)
    requested = (idx,) * return_idx + (counts,) * return_counts
    return (y, *requested) if requested else y
