"""Grey-scale dilation: a depthwise convolution with max in place of the sum, and + in place of the product."""

import math
from typing import Annotated

import numpy as np

from ....core.checks import one_of
from ....core.operands import FloatTensor, NumberTensor, require_rank, require_shape
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap
from .._derived import gradient_at
from ._geometry import Sizes, ValidOrSame, per_axis, sample_sizes, windows_over
from .unpooling import taken_at


class Dilating(Primitive, family=True):
    def __init__(
        self,
        stride: Sizes,
        dilation: Sizes,
        pad_mode: ValidOrSame = "SAME",
        data_format: Annotated[str, one_of("NCHW")] = "NCHW",
    ) -> None:
        self.stride, self.dilation = per_axis("stride", stride, 2, True), per_axis("dilation", dilation, 2, True)
        self.pad_mode, self.data_format = pad_mode.upper(), data_format

    def dilated(self, x: Tensor, filter: Tensor) -> Tensor:
        require_rank("x", x, 4)
        require_rank("filter", filter, 3)
        (batch, channels, *sides), kernel = x.shape, filter.shape[1:]
        require_shape("filter", filter, (channels, *kernel))
        windows = windows_over(tuple(sides), kernel, self.stride, self.dilation, self.pad_mode.lower())
        numbered = np.arange(math.prod(sides)).reshape(1, *sides, 1)
        places = windows.view(numbered, -1).reshape(-1, math.prod(kernel))  # a row for each window; -1 is padding
        pixels = x.frozen().reshape(batch, channels, numbered.size)
        sums = pixels[..., places] + filter.frozen().reshape(channels, 1, -1)
        taps = np.where(places < 0, -np.inf, np.nan_to_num(sums, nan=np.inf)).argmax(-1)
        chosen = op.gather(op.reshape(filter, (-1,)), wrap(taps + places.shape[1] * np.arange(channels)[:, None]), 0)
        winners = places[np.arange(len(places)), taps]
        y = taken_at(x, winners.clip(0)) + chosen
        if (winners < 0).any():  # a dilated window may hold nothing but padding
            limits = np.finfo(x.array.dtype) if x.array.dtype.kind == "f" else np.iinfo(x.array.dtype)
            y = op.MaskedFill()(y, wrap(winners < 0), wrap(np.array(limits.min, x.array.dtype)))
        return op.reshape(y, (batch, channels, *windows.counts))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, filter = draw.floats((1, 2, 3, 4)), draw.floats((2, *sample_sizes(draw, 2, 2)))
        stride, dilation, pad_mode = sample_sizes(draw, 2, 2), sample_sizes(draw, 2, 2), draw.choice("SAME", "VALID")
        shape = cls(stride, dilation, pad_mode).dilated(wrap(x), wrap(filter)).shape
        dy = [draw.floats(shape)] if "dy" in cls.signature().positions else []
        return Call(x, filter, *dy, stride=stride, dilation=dilation, pad_mode=pad_mode)


class Dilation2D(Dilating):
    """The largest of x + filter in each window, channel by channel. `filter` is (channels, height, width)."""

    def compose(self, x: NumberTensor, filter: NumberTensor) -> Tensor:
        return self.dilated(x, filter)


class Dilation2DBackpropInput(Dilating):
    """The gradient of Dilation2D's `x`."""

    def compose(self, x: FloatTensor, filter: FloatTensor, dy: FloatTensor) -> Tensor:
        return gradient_at(lambda x: self.dilated(x, filter), x, dy)


class Dilation2DBackpropFilter(Dilation2DBackpropInput):
    """The gradient of Dilation2D's `filter`."""

    def compose(self, x: FloatTensor, filter: FloatTensor, dy: FloatTensor) -> Tensor:
        return gradient_at(lambda filter: self.dilated(x, filter), filter, dy)
