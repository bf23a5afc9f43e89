"""Rounding floats to the values that a few bits could hold, with gradients that pass straight through the rounding.

These ran only on Ascend or the GPU. They are derived from upstream's source, and were not compared with hardware.
"""

from typing import Annotated, Any

import numpy as np

from ....core.checks import Must, NonNegativeInt, Probability
from ....core.operands import Array, Floats, normal_axis, require_min_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ....core.tensor import Tensor

Bits = Annotated[int, Must("from 2 to 16", lambda n: 2 <= n <= 16)]


class Grid:
    """Evenly spaced levels from about `low` to about `high`, shifted so that zero is one of them."""

    def __init__(self, low: Array, high: Array, bits: int, symmetric: bool, narrow_range: bool) -> None:
        if symmetric:
            high = np.maximum(-low, high)
            low = -high
        first, last = int(narrow_range), 2**bits - 1
        self.step = (high - low) / (last - first)
        self.divisor = np.where(self.step == 0, 1, self.step)
        zero = np.floor((first - low / self.divisor).clip(first, last) + 0.5)
        self.low, self.high = (first - zero) * self.step, (last - zero) * self.step

    def rounded(self, x: Array) -> Array:
        return np.floor((x.clip(self.low, self.high) - self.low) / self.divisor + 0.5) * self.step + self.low

    def covers(self, x: Array) -> Array:
        return ~((x < self.low) | (x > self.high))


class Ranged(Primitive, family=True):
    """An operator whose settings come as vectors: of one value, or with a `channel_axis` of one for each channel."""

    channel_axis: int | None = None
    quant_delay = _calls = 0
    training = True

    def axis_of(self, x: Array) -> int | None:
        require_min_rank("x", x, 1)
        if self.channel_axis is None:
            return None
        return normal_axis(self.channel_axis, x.ndim) if x.ndim > 1 else 0

    def along(self, x: Array, name: str, values: Array) -> Array:
        """A vector of settings, shaped to broadcast against x."""
        axis = self.axis_of(x)
        require_shape(name, values, [1 if axis is None else x.shape[axis]])
        return values.reshape([-1 if i == axis else 1 for i in range(x.ndim)])

    def reduced(self, function: Any, x: Array) -> Array:
        axis = self.axis_of(x)
        return function(x, tuple(i for i in range(x.ndim) if i != axis)).reshape(-1)

    def is_waiting(self) -> bool:
        """Count a call. The first `quant_delay` of them in training are not quantised."""
        self._calls += 1
        return self.training and self._calls <= self.quant_delay and not differences.QUANT_DELAY_IS_IGNORED

    @classmethod
    def sample_axis(cls, draw: Draw, x: Array) -> tuple[int, dict[str, int]]:
        """The length of a vector of settings, and the attribute that goes with it."""
        if cls.channel_axis is None:
            return 1, {}
        if cls.channel_axis < 0:  # always the last
            return x.shape[-1], {}
        axis = draw.integer(0, x.ndim - 1)
        return x.shape[axis], {"channel_axis": axis}

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(min_rank=1, min_side=1))
        count, attributes = cls.sample_axis(draw, x)
        return Call(x, draw.floats([count], -2.0137, -0.0171), draw.floats([count], 0.1093, 2.0519), **attributes)


class MinMaxUpdatePerLayer(Ranged):
    """The range of x, widened to include zero. With `ema` it is averaged with the old range.

    `ema_decay` weights the old range, except under `device_target="GPU"`, whose kernel gave that weight to the new.
    """

    outputs = ("min_up", "max_up")
    blocks_gradient = True

    def __init__(self, ema: bool = False, ema_decay: Probability = 0.999) -> None:
        if ema and not ema_decay:
            raise ValueError(f"For '{self.name}', 'ema' needs an 'ema_decay' above 0")
        self.ema, self.ema_decay = ema, ema_decay

    def kernel(self, x: Floats, min: Floats, max: Floats) -> tuple[Array, Array]:
        old_low, old_high = self.along(x, "min", min).ravel(), self.along(x, "max", max).ravel()
        low, high = self.reduced(np.min, x), self.reduced(np.max, x)
        if self.ema:
            kept = 1 - self.ema_decay if differences.EMA_DECAY_WEIGHTS_THE_NEW else self.ema_decay
            low, high = kept * old_low + (1 - kept) * low, kept * old_high + (1 - kept) * high
        return np.minimum(low, 0), np.maximum(high, 0)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        return Call(*call.inputs, ema=draw.boolean(), ema_decay=draw.number(0.5, 1), **call.attributes)


class MinMaxUpdatePerChannel(MinMaxUpdatePerLayer):
    """MinMaxUpdatePerLayer for each channel."""

    channel_axis = 1

    def __init__(self, ema: bool = False, ema_decay: Probability = 0.999, channel_axis: NonNegativeInt = 1) -> None:
        super().__init__(ema, ema_decay)
        self.channel_axis = channel_axis


@attributes
class OnGrid(Ranged, family=True):
    symmetric = False

    num_bits: Bits = 8
    narrow_range: bool = False

    def grid(self, x: Array, low: Array, high: Array) -> Grid:
        low, high = self.along(x, "min", low), self.along(x, "max", high)
        return Grid(low, high, self.num_bits, self.symmetric, self.narrow_range)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        return Call(*call.inputs, num_bits=draw.choice(4, 2), narrow_range=draw.boolean(), **call.attributes)


class FakeQuantWithMinMaxVars(OnGrid):
    """x rounded to one of 2^`num_bits` levels from `min` to `max`, one fewer with `narrow_range`.

    The gradient is 1 within the levels' range, and 0 outside.
    """

    surrogate_gradient = True
    constants = ("min", "max")

    def kernel(self, x: Floats, min: Floats, max: Floats) -> Array:
        return self.grid(x, min, max).rounded(x)

    def grad_x(self, dout: Tensor, x: Tensor, min: Tensor, max: Tensor) -> Tensor:
        values, low, high = (
            t.frozen().astype(np.result_type(t.frozen(), np.float32), copy=False) for t in (x, min, max)
        )
        return dout * Tensor(self.grid_of_gradient(values, low, high).covers(values), dout.dtype)

    def grid_of_gradient(self, x: Array, low: Array, high: Array) -> Grid:
        return self.grid(x, low, high)


class FakeQuantWithMinMaxVarsPerChannel(FakeQuantWithMinMaxVars):
    """FakeQuantWithMinMaxVars with a range for each position on the last axis."""

    channel_axis = -1


class FakeQuantWithMinMaxVarsGradient(OnGrid):
    """The gradients of FakeQuantWithMinMaxVars: x gets what lies within the range, `min` and `max` what lies beyond."""

    outputs = ("dx", "dmin", "dmax")

    def kernel(self, dy: Floats, x: Floats, min: Floats, max: Floats) -> tuple[Array, Array, Array]:
        require_shape("dy", dy, x.shape)
        grid = self.grid(x, min, max)
        below, above = (self.reduced(np.sum, dy * is_beyond) for is_beyond in (x < grid.low, x > grid.high))
        return np.where(grid.covers(x), dy, 0), below, above

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return with_incoming(draw, super().sample(draw))


class FakeQuantWithMinMaxVarsPerChannelGradient(FakeQuantWithMinMaxVarsGradient):
    """The gradients of FakeQuantWithMinMaxVarsPerChannel."""

    channel_axis = -1


def with_incoming(draw: Draw, call: Call) -> Call:
    return Call(draw.floats(call.inputs[0].shape), *call.inputs, **call.attributes)


class FakeQuantPerLayer(FakeQuantWithMinMaxVars):
    """FakeQuantWithMinMaxVars, on a range that may be made `symmetric`. In training it waits for `quant_delay` calls.

    `ema` and `ema_decay` only describe where the range came from.
    """

    def __init__(
        self,
        num_bits: Bits = 8,
        ema: bool = False,
        ema_decay: Probability = 0.999,
        quant_delay: NonNegativeInt = 0,
        symmetric: bool = False,
        narrow_range: bool = False,
        training: bool = True,
    ) -> None:
        super().__init__(num_bits, narrow_range)
        self.ema, self.ema_decay, self.quant_delay = ema, ema_decay, quant_delay
        self.symmetric, self.training = symmetric, training

    def _apply(self, inputs: tuple[Any, ...]) -> Any:
        return inputs[0] if self.is_waiting() else super()._apply(inputs)

    def grid_of_gradient(self, x: Array, low: Array, high: Array) -> Grid:
        """MindSpore's rule read neither flag for a whole layer, and for channels took `symmetric` for both."""
        flag = self.symmetric and self.channel_axis is not None
        return Grid(self.along(x, "min", low), self.along(x, "max", high), self.num_bits, flag, flag)


class FakeQuantPerChannel(FakeQuantPerLayer):
    """FakeQuantPerLayer with a range for each channel."""

    channel_axis = 1

    def __init__(
        self,
        num_bits: Bits = 8,
        ema: bool = False,
        ema_decay: Probability = 0.999,
        quant_delay: NonNegativeInt = 0,
        symmetric: bool = False,
        narrow_range: bool = False,
        training: bool = True,
        channel_axis: NonNegativeInt = 1,
    ) -> None:
        super().__init__(num_bits, ema, ema_decay, quant_delay, symmetric, narrow_range, training)
        self.channel_axis = channel_axis


class FakeQuantPerLayerGrad(OnGrid):
    """The gradient of FakeQuantPerLayer."""

    def __init__(
        self, num_bits: Bits = 8, quant_delay: NonNegativeInt = 0, symmetric: bool = False, narrow_range: bool = False
    ) -> None:
        super().__init__(num_bits, narrow_range)
        self.quant_delay, self.symmetric = quant_delay, symmetric

    def kernel(self, dy: Floats, x: Floats, min: Floats, max: Floats) -> Array:
        require_shape("dy", dy, x.shape)
        return dy if self.is_waiting() else np.where(self.grid(x, min, max).covers(x), dy, 0)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return with_incoming(draw, super().sample(draw))


class FakeQuantPerChannelGrad(FakeQuantPerLayerGrad):
    """The gradient of FakeQuantPerChannel. If the ranges do not fit `channel_axis`, they are for the first axis."""

    channel_axis = 1

    def __init__(
        self,
        num_bits: Bits = 8,
        quant_delay: NonNegativeInt = 0,
        symmetric: bool = False,
        narrow_range: bool = False,
        channel_axis: NonNegativeInt = 1,
    ) -> None:
        super().__init__(num_bits, quant_delay, symmetric, narrow_range)
        self.channel_axis = channel_axis

    def along(self, x: Array, name: str, values: Array) -> Array:
        if values.shape == x.shape[:1] and len(values) != x.shape[self.axis_of(x) or 0]:  # the GPU's only layout
            return values.reshape(-1, *[1] * (x.ndim - 1))
        return super().along(x, name, values)
