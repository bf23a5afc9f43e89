"""Bases for convolutions.

Σ dy · conv(x, w) is linear in each of x, w and dy. Its derivatives by those three are the input's gradient, the
filter's gradient and the convolution itself, so the gradients of any of these operators are the other two.
"""

from typing import Any

import numpy as np

from ....core.operands import Array, Numbers, require_rank
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import ANYWHERE, Call, Draw
from ....core.tensor import Tensor
from ....core.tuning.blocks import contiguous
from . import _correlation
from ._geometry import (
    Sides,
    Windows,
    channels_last,
    in_format,
    padding_of,
    per_axis,
    sample_sizes,
    shape_channels_last,
    shape_in_format,
    windows_over,
)


class Convolution(Primitive, family=True):
    """What a convolution and its gradients share. `stem` begins the names of all three."""

    stem, rank = "Conv2D", 2
    out_channel: int

    def configure(
        self,
        kernel_size: Any,
        pad_mode: str,
        pad: Any,
        stride: Any,
        dilation: Any,
        group: int,
        data_format: str,
        pad_list: Any = None,
    ) -> None:
        self.kernel_size = per_axis("kernel_size", kernel_size, self.rank)
        self.stride = (1, 1, *per_axis("stride", stride, self.rank, whole=True))
        self.dilation = (1, 1, *per_axis("dilation", dilation, self.rank, whole=True))
        self.pad_mode, self.pad = pad_mode.lower(), per_axis("pad", pad, 2 * self.rank)
        self.group, self.data_format = group, data_format.upper()
        self.padding = padding_of(pad_mode, pad, self.rank)
        if pad_list and any(pad_list):
            self.padding = per_axis("pad_list", pad_list, 2 * self.rank)

    def add_prim_attr(self, name: str, value: Any) -> Any:
        super().add_prim_attr(name, value)
        if name in ("pad_mode", "pad"):
            pad = per_axis("pad", self.pad, 2 * self.rank)
            self.padding = padding_of(self.pad_mode, pad if self.pad_mode.lower() == "pad" else 0, self.rank)
        return self

    def relative(self, suffix: str = "") -> Any:
        """Another of the three, with the same attributes."""
        other = object.__new__(getattr(op, self.stem + suffix))
        vars(other).update(self.attrs)
        return other

    def fitted_to(self, w_shape: Sides) -> Any:
        """The convolution with filters of this shape. A gradient operator goes by them, whatever its attributes say."""
        if len(w_shape) != self.rank + 2:
            raise ValueError(f"the filters must have rank {self.rank + 2}, but have shape {w_shape}")
        other = self.relative()
        other.out_channel, other.kernel_size = w_shape[0], shape_channels_last(w_shape, self.data_format)[1:-1]
        return other

    def convolved(self, x: Tensor, w: Tensor) -> Tensor:
        return self.relative()(x, w)

    def input_gradient(self, dy: Tensor, w: Tensor, size: Sides) -> Tensor:
        return self.relative("BackpropInput")(dy=dy, w=w, size=size)

    def filter_gradient(self, dy: Tensor, x: Tensor, size: Sides) -> Tensor:
        return self.relative("BackpropFilter")(dy=dy, x=x, size=size)

    def filter_shape(self, channels: int) -> Sides:
        if channels % self.group or self.out_channel % self.group or not channels:
            raise ValueError(f"{self.group} groups must divide {channels} channels in and {self.out_channel} out")
        return shape_in_format((self.out_channel, *self.kernel_size, channels // self.group), self.data_format)

    def filters(self, w: Array) -> Array:
        """As `_correlation` takes them."""
        return channels_last(w, self.data_format)

    def windows(self, x_shape: Sides, w_shape: Sides) -> Windows:
        if len(x_shape) != self.rank + 2:
            raise ValueError(f"the images must have rank {self.rank + 2}, but have shape {x_shape}")
        _, *sides, channels = shape_channels_last(x_shape, self.data_format)
        if w_shape != (expected := self.filter_shape(channels)):
            images = f"the images have {channels} input channels, if they are {self.data_format}"
            raise ValueError(f"{images}; for those the filters must have shape {expected}, not {w_shape}")
        return windows_over(tuple(sides), self.kernel_size, self.stride[2:], self.dilation[2:], self.padding)

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        pad_mode, group = draw.choice("valid", "same", "pad"), draw.integer(1, 2)
        return {
            "out_channel": group * draw.side(1, 17, usual=2),
            "kernel_size": sample_sizes(draw, cls.rank, 5 - cls.rank),
            "pad_mode": pad_mode,
            "pad": tuple(draw.integer(0, 2) for _ in range(2 * cls.rank)) if pad_mode == "pad" else 0,
            "stride": sample_sizes(draw, cls.rank, draw.integer(1, 3)),
            "dilation": sample_sizes(draw, cls.rank, 2),
            "group": group,
            "data_format": draw.choice("NCHW", "NHWC") if cls.rank == 2 else "NCDHW",
        }

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        attributes = cls.sample_attributes(draw)
        self = cls(**attributes)
        sides = [(k - 1) * d + draw.side(1, 33, usual=3) for k, d in zip(self.kernel_size, self.dilation[2:])]
        batch, channels = draw.integer(1, 2), self.group * draw.side(1, 33, usual=2)
        x_shape, w_shape = shape_in_format((batch, *sides, channels), self.data_format), self.filter_shape(channels)
        x, w = draw.floats(x_shape, -1, 1, ANYWHERE), draw.floats(w_shape, -1, 1, ANYWHERE)
        y_shape = (batch, *self.windows(x_shape, w_shape).counts, len(self.filters(w)))
        inputs = {"x": x, "w": w, "dy": draw.floats(shape_in_format(y_shape, self.data_format), -1, 1, ANYWHERE)}
        names = cls.signature().positions
        return Call(*[inputs.get(name, w_shape if "x" in names else x_shape) for name in names], **attributes)


class Forward(Convolution, family=True):
    def kernel(self, x: Numbers, w: Numbers) -> Array:
        windows = self.windows(x.shape, w.shape)
        if x.dtype == np.int8:
            x, w = x.astype(np.int32), w.astype(np.int32)
        y = _correlation.correlate(channels_last(x, self.data_format), self.filters(w), windows)
        return in_format(y, self.data_format)

    def grad_x(self, dout: Tensor, w: Tensor, x_shape: Sides) -> Tensor:
        return self.input_gradient(dout, w, x_shape)

    def grad_w(self, dout: Tensor, x: Tensor, w_shape: Sides) -> Tensor:
        return self.filter_gradient(dout, x, w_shape)


class InputGradient(Convolution, family=True):
    def spread(self, dy: Array, w: Array, size: Sides) -> Array:
        require_rank("dy", dy, self.rank + 2)
        windows = self.fitted_to(w.shape).windows(size, w.shape)
        dy, w = channels_last(dy, self.data_format), self.filters(w)
        windows.require_one_each("dy", dy, size[0], len(w))
        channels = shape_channels_last(size, self.data_format)[-1]
        return in_format(_correlation.input_gradient(dy, w, windows, channels), self.data_format)

    def grad_dy(self, dout: Tensor, w: Tensor) -> Tensor:
        return self.convolved(dout, w)

    def grad_w(self, dout: Tensor, dy: Tensor, w_shape: Sides) -> Tensor:
        return self.filter_gradient(dy, dout, w_shape)


class FilterGradient(Convolution, family=True):
    def summed(self, dy: Array, x: Array, size: Sides) -> Array:
        require_rank("dy", dy, self.rank + 2)
        windows = self.fitted_to(size).windows(x.shape, size)
        dy, x = channels_last(dy, self.data_format), channels_last(x, self.data_format)
        shape = self.filters(np.empty(size, bool)).shape
        windows.require_one_each("dy", dy, len(x), shape[0])
        return self.as_stored(_correlation.filter_gradient(dy, x, windows, shape))

    def as_stored(self, filters: Array) -> Array:
        """Undoes `filters`, in memory too: an optimizer is slow on arrays whose orders differ."""
        return contiguous(in_format(filters, self.data_format))

    def grad_dy(self, dout: Tensor, x: Tensor) -> Tensor:
        return self.convolved(x, op.cast(dout, x.dtype))

    def grad_x(self, dout: Tensor, dy: Tensor, x_shape: Sides) -> Tensor:
        return self.input_gradient(dy, op.cast(dout, dy.dtype), x_shape)
