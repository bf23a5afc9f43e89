"""Converting to and from int8 for inference, and choosing the scale for that.

These ran only on Ascend, whose kernels are closed. They follow upstream's descriptions and the methods that those
name, and were not compared with hardware.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from ....core.checks import Must, Positive, Probability
from ....core.operands import Array, Floats, Ints, Reals, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor

_ROUNDINGS = {"Round": np.rint, "Floor": np.floor, "Ceil": np.ceil, "Trunc": np.trunc}
Interval = Annotated[Sequence[Positive], Must("a rising pair", lambda pair: len(pair) == 2 and pair[0] <= pair[1])]


@attributes
class Quant(Primitive, aliases=["AscendQuant"]):
    """scale · x + offset, rounded and clipped to int8. With `sqrt_mode` the scale is applied twice."""

    scale: float
    offset: float
    sqrt_mode: bool = False
    round_mode: Literal["Round", "Floor", "Ceil", "Trunc"] = "Round"

    def kernel(self, x: Floats) -> Array:
        scaled = x * self.scale ** (2 if self.sqrt_mode else 1) + self.offset
        return _ROUNDINGS[self.round_mode](scaled).clip(-128, 127).astype(np.int8)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, mode = draw.floats(draw.shape()), draw.choice(*_ROUNDINGS)
        return Call(
            x, scale=draw.choice(2.0, 8.0), offset=draw.choice(0.0, 3.0), sqrt_mode=draw.boolean(), round_mode=mode
        )


@attributes
class Dequant(Primitive, aliases=["AscendDequant"]):
    """x · deq_scale as float16, with one scale or one for each channel. A uint64 scale holds a float32's bits."""

    own_dtype = True

    sqrt_mode: bool = False
    relu_flag: bool = False

    def kernel(self, x: Ints, deq_scale: Reals) -> Array:
        if deq_scale.dtype == np.uint64:
            deq_scale = deq_scale.astype(np.uint32).view(np.float32)
        elif deq_scale.dtype.kind != "f":
            raise TypeError("'deq_scale' must be a float or uint64 tensor")
        if deq_scale.size != 1 and (deq_scale.size,) != x.shape[1:2]:
            raise ValueError("'deq_scale' must have one value, or one for each channel")
        scale = deq_scale.reshape([-1 if axis == 1 else 1 for axis in range(x.ndim)])
        y = x * scale ** (2 if self.sqrt_mode else 1)
        return (np.maximum(y, 0) if self.relu_flag else y).astype(np.float16)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.ints(draw.shape(2, 4, min_side=1), -99, 99)
        scale = draw.floats([draw.choice(1, x.shape[1])], 0.1, 2)
        return Call(x, scale, sqrt_mode=draw.boolean(), relu_flag=draw.boolean())


def _scale_and_offset(low: Array, high: Array) -> tuple[Array, Array]:
    """Those that map a range, widened to include zero, onto -128 to 127."""
    low = np.minimum(low, 0)
    scale = _usable((np.maximum(high, 0) - low) / 255)
    return scale, -128 - np.rint(low / scale)


def _usable(scale: Array) -> Array:
    return np.where(scale < np.finfo(np.float32).eps, 1, scale)


def _through_int8(x: Array, scale: Array, offset: Array | int) -> Array:
    return ((np.rint(x / scale) + offset).clip(-128, 127) - offset) * scale


@attributes
class WtsARQ(Primitive):
    """Weights after a round trip through int8, with or without an offset. The gradient passes unchanged."""

    surrogate_gradient = True
    constants = ("w_min", "w_max")

    num_bits: Literal[8]
    offset_flag: bool

    def kernel(self, w: Floats, w_min: Floats, w_max: Floats) -> Array:
        require_rank("w_min", w_min, w.ndim)
        require_shape("w_max", w_max, w_min.shape)
        if np.broadcast_shapes(w.shape, w_min.shape) != w.shape:
            raise ValueError("the range must broadcast to the weights")
        if self.offset_flag:
            return _through_int8(w, *_scale_and_offset(w_min, w_max))
        return _through_int8(w, _usable(np.maximum(-w_min / 128, w_max / 127)), 0)

    def grad_w(self, dout: Tensor) -> Tensor:
        return dout

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        w = draw.floats(draw.shape(2, 2, min_side=1))
        return Call(w, w.min(1, keepdims=True), w.max(1, keepdims=True), num_bits=8, offset_flag=draw.boolean())


@attributes
class IFMR(Primitive):
    """The scale and offset with which int8 best reproduces the data.

    The range is first cut to two percentiles of a cumulative histogram. Then its top is tried at each factor of
    `search_range`, and the least squared error wins.
    """

    outputs = ("scale", "offset")
    own_dtype = blocks_gradient = True

    min_percentile: Probability = 0.999999
    max_percentile: Probability = 0.999999
    search_range: Interval = (0.7, 1.3)
    search_step: Positive = 0.01
    with_offset: bool = True

    def kernel(self, data: Floats, data_min: Floats, data_max: Floats, cumsum: Ints) -> tuple[Array, Array]:
        require_shape("data_min", data_min, [1])
        require_shape("data_max", data_max, [1])
        require_rank("cumsum", cumsum, 1)
        bins = np.searchsorted(cumsum / data.size, [1 - self.min_percentile, self.max_percentile], side="right")
        low, high = data_min + (data_max - data_min) * bins / len(cumsum)
        first, last = self.search_range
        factors = np.arange(first, last + self.search_step / 2, self.search_step)
        if self.with_offset:
            scales, offsets = _scale_and_offset(low, high * factors)
        else:
            scales, offsets = _usable(max(abs(low), abs(high)) * factors / 127), np.zeros_like(factors)
        best = np.argmin([np.square(_through_int8(data, *choice) - data).sum() for choice in zip(scales, offsets)])
        return np.array([scales[best]], np.float32), np.array([offsets[best]], np.float32)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        data = np.append(draw.floats([30], -2, 3), [-2, 3]).astype(draw.dtype("f"))
        cumsum = np.histogram(data, 512, (-2, 3))[0].cumsum().astype(np.int32)
        return Call(data, data[-2:-1], data[-1:], cumsum, with_offset=draw.boolean())
