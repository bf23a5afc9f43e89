"""The largest value of each window. Among equal values the first wins, and takes the whole gradient."""

import math
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from ....core.checks import Must, one_of
from ....core.operands import Array, Floats, Ints, Reals, require_shape
from ....core.sampling import Draw
from ....core.tensor import Tensor
from ....core.tensor.dtype import DType, dtype_to_nptype, int32, int64
from ._geometry import Format3D, PadMode, Pads, Piece, Sizes, in_format, padding_of, per_axis, sample_sizes
from ._pooling import Pooling


def _lowest(x: Array) -> Any:
    return -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min


class MaxPooling(Pooling, family=True):
    #: Whether `y` is known to hold the maxima. If not they are found again, as MindSpore's kernels did.
    trusts_y = True

    def for_winners(self, x: Array, y: Array, use: Callable[[Piece, Any, Array], Any]) -> None:
        """For each piece of the windows and each tap, `use` a mask of those whose maximum `y` is first met there."""
        require_shape("y", y, self.pooled_shape(x.shape))
        windows = self.windows(x.shape)
        y = self.last(y if self.trusts_y else self.reduced(np.maximum, x, _lowest(x)))
        view = windows.view(self.last(x), np.nan if x.dtype.kind == "f" else _lowest(x))

        def search(piece: Piece) -> None:
            part, largest = view[piece], np.ascontiguousarray(y[piece])
            undecided = np.ones(largest.shape, bool)
            for tap in windows.taps:
                wins = part[tap] == largest
                wins &= undecided
                undecided ^= wins
                use(piece, tap, wins)

        self.for_pieces(search, windows, y)

    def at_winners(self, values: Array, x: Array, y: Array) -> Array:
        """What `values`, which has the shape of `x`, holds where `x` has each window's maximum."""
        view, result = self.windows(x.shape).view(self.last(values)), np.zeros_like(self.last(y), values.dtype)
        self.for_winners(x, y, lambda piece, tap, wins: np.copyto(result[piece], view[piece][tap], where=wins))
        return in_format(result, self.data_format)


class MaxPool(MaxPooling, aliases=["MaxPoolV1"]):
    """The largest value of each window. Padding never wins."""

    def kernel(self, x: Floats) -> Array:
        return self.reduced(np.maximum, x, _lowest(x))

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        backward = self.relative(MaxPoolGrad if self.rank == 2 else MaxPool3DGrad)
        return backward.add_prim_attr("trusts_y", True)(x, out, dout)


class MaxPoolGrad(MaxPooling, aliases=["MaxPoolGradV1"]):
    """Adds each `dy` at the place where `x` has its window's maximum `y`."""

    constants = ("x", "y")
    trusts_y = False

    def kernel(self, x: Floats, y: Floats, dy: Floats) -> Array:
        require_shape("dy", dy, self.pooled_shape(x.shape))
        dx, view = self.windows(x.shape).canvas(len(dy), self.last(dy).shape[-1], dy.dtype)

        def add(piece: Piece, tap: Any, wins: Array) -> None:
            view[piece][tap] += np.where(wins, self.last(dy)[piece], 0)

        self.for_winners(x, y, add)
        return in_format(dx, self.data_format)

    def grad_dy(self, dout: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return self.relative(MaxPoolGradGrad if self.rank == 2 else MaxPool3DGradGrad)(x, y, dout)


class MaxPoolGradGrad(MaxPooling):
    """Reads `ddx` at the place where `x` has each window's maximum `y`."""

    constants = ("x", "y")
    trusts_y = False

    def kernel(self, x: Floats, y: Floats, ddx: Floats) -> Array:
        require_shape("ddx", ddx, x.shape)
        return self.at_winners(ddx, x, y)

    def grad_ddx(self, dout: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return self.relative(MaxPoolGrad if self.rank == 2 else MaxPool3DGrad)(x, y, dout)


class MaxPool3D(MaxPool):
    """MaxPool over depth, height and width."""

    rank = 3

    def __init__(
        self,
        kernel_size: Sizes = 1,
        strides: Sizes = 1,
        pad_mode: PadMode = "VALID",
        pad_list: Pads = 0,
        ceil_mode: bool | None = None,
        data_format: Format3D = "NCDHW",
    ) -> None:
        if ceil_mode is not None and pad_mode.lower() != "pad":
            raise ValueError(f"For '{self.name}', 'ceil_mode' needs the pad mode 'pad', but that is {pad_mode!r}")
        self.configure(kernel_size, strides, pad_mode, padding_of(pad_mode, _both_ends(pad_list), 3), data_format)
        self.pad_list, self.ceil_mode = pad_list, bool(ceil_mode)

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        attributes = super().sample_attributes(draw)
        if draw.boolean():
            pads = tuple(draw.integer(0, size - 1) for size in attributes["kernel_size"] for _ in range(2))
            attributes.update(pad_mode="pad", pad_list=pads, ceil_mode=draw.boolean())
        return attributes


def _both_ends(pads: Any) -> Any:
    return tuple(np.repeat(pads, 2)) if np.shape(pads) == (3,) else pads


class Backward3D(MaxPooling, family=True):
    rank = 3

    def __init__(
        self,
        kernel_size: Sizes = 1,
        strides: Sizes = 1,
        pad_mode: Annotated[str, one_of("valid", "same", "pad", "calculated")] = "VALID",
        pad_list: Pads = 0,
        data_format: Format3D = "NCDHW",
    ) -> None:
        mode = pad_mode.lower().replace("calculated", "pad")
        self.configure(kernel_size, strides, mode, padding_of(mode, _both_ends(pad_list), 3), data_format)


class MaxPool3DGrad(Backward3D, MaxPoolGrad):
    """MaxPoolGrad over depth, height and width."""


class MaxPool3DGradGrad(Backward3D, MaxPoolGradGrad):
    """MaxPoolGradGrad over depth, height and width."""


class WithArgmax(MaxPooling, family=True):
    """An argmax is a position among the values of one sample, flattened."""

    def argmax(self, x: Array, y: Array) -> Array:
        positions = np.arange(math.prod(x.shape[1:]), dtype=np.int32).reshape(x.shape[1:])
        return self.at_winners(np.broadcast_to(positions, x.shape), x, y)

    def flat_positions(self, x: Array, argmax: Array) -> Array:
        require_shape("argmax", argmax, self.pooled_shape(x.shape))
        return flat_positions(argmax, x.shape, 1)

    def sample_inputs(self, draw: Draw, x: Array) -> dict[str, Any]:
        inputs = super().sample_inputs(draw, x)
        return {**inputs, "argmax": self.argmax(x, inputs["y"])}


def flat_positions(argmax: Array, shape: tuple[int, ...], axis: int) -> Array:
    """Positions in the whole flattened array, from those that count only over the axes from `axis` on."""
    size = math.prod(shape[axis:])
    if argmax.size and not 0 <= argmax.min() <= argmax.max() < size:
        raise ValueError(f"'argmax' must be from 0 to {size - 1}, but spans {argmax.min()} to {argmax.max()}")
    starts = np.arange(math.prod(shape[:axis])) * size
    return argmax + starts.reshape(*shape[:axis], *[1] * (argmax.ndim - axis))


def added_at(positions: Array, values: Array, shape: tuple[int, ...]) -> Array:
    require_shape("dy", values, positions.shape)
    return np.bincount(positions.ravel(), values.ravel(), math.prod(shape)).reshape(shape).astype(values.dtype)


class MaxPoolWithArgmax(WithArgmax):
    """MaxPool, and where in its flattened sample each maximum was."""

    outputs = ("out", "argmax")

    def kernel(self, x: Reals) -> tuple[Array, Array]:
        y = self.reduced(np.maximum, x, _lowest(x))
        return y, self.argmax(x, y)

    def grad(self, dout: Tensor, x: Tensor, argmax: Tensor) -> Tensor:
        return self.relative(MaxPoolGradWithArgmax)(x, dout, argmax)


class MaxPoolGradWithArgmax(WithArgmax):
    """Adds each `dy` at its `argmax`, in zeros like `x`."""

    def kernel(self, x: Floats, dy: Floats, argmax: Ints) -> Array:
        return added_at(self.flat_positions(x, argmax), dy, x.shape)

    def grad_dy(self, dout: Tensor, argmax: Tensor) -> Tensor:
        return self.relative(MaxPoolGradGradWithArgmax)(dout, dout, argmax)


class MaxPoolGradGradWithArgmax(WithArgmax):
    """Reads `ddx` at each `argmax`."""

    def kernel(self, x: Floats, ddx: Floats, argmax: Ints) -> Array:
        require_shape("ddx", ddx, x.shape)
        return ddx.take(self.flat_positions(x, argmax))

    def grad_ddx(self, dout: Tensor, x: Tensor, argmax: Tensor) -> Tensor:
        return self.relative(MaxPoolGradWithArgmax)(x, dout, argmax)


class MaxPool3DWithArgmax(MaxPooling):
    """MaxPool3D with a dilation, and where in its flattened channel each maximum was."""

    rank = 3
    outputs = ("out", "argmax")

    def __init__(
        self,
        ksize: Sizes,
        strides: Sizes,
        pads: Pads,
        dilation: Sizes = 1,
        ceil_mode: bool = False,
        data_format: Format3D = "NCDHW",
        argmax_type: Annotated[DType, Must("int32 or int64", lambda dtype: dtype in (int32, int64))] = int64,
    ) -> None:
        self.configure(ksize, strides, "pad", _both_ends(per_axis("pads", pads, 3)), data_format)
        self.dilation, self.ceil_mode, self.argmax_type = per_axis("dilation", dilation, 3), ceil_mode, argmax_type

    def kernel(self, x: Reals) -> tuple[Array, Array]:
        y = self.reduced(np.maximum, x, _lowest(x))
        positions = np.arange(math.prod(x.shape[2:]), dtype=dtype_to_nptype(self.argmax_type)).reshape(x.shape[2:])
        return y, self.at_winners(np.broadcast_to(positions, x.shape), x, y)

    def grad(self, dout: Tensor, x: Tensor, out: Tensor) -> Tensor:
        return self.relative(MaxPool3DGrad)(x, out, dout)

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        ksize, strides, dilation = (sample_sizes(draw, 3, 2) for _ in range(3))
        pads = tuple(draw.integer(0, size - 1) for size in ksize)
        return {"ksize": ksize, "strides": strides, "pads": pads, "dilation": dilation, "ceil_mode": draw.boolean()}
