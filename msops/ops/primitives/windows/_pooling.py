"""Bases for pooling: the attributes, and the kernels on channels-last arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ....core.checks import checked, renamed
from ....core.operands import Array
from ....core.primitive import Primitive
from ....core.sampling import Call, Draw
from ._geometry import (
    Format2D,
    Piece,
    Sides,
    Sizes,
    ValidOrSame,
    Windows,
    channels_last,
    in_either_form,
    in_format,
    per_axis,
    sample_sizes,
    shape_channels_last,
    shape_in_format,
    windows_over,
)


class Pooling(Primitive, family=True):
    rank = 2
    padding: str | Sides
    ceil_mode = count_include_pad = False
    divisor_override = 0
    dilation: Sides = ()

    @renamed(ksize="kernel_size", padding="pad_mode")
    @checked
    def __init__(
        self,
        kernel_size: Sizes = 1,
        strides: Sizes = 1,
        pad_mode: ValidOrSame = "valid",
        data_format: Format2D = "NCHW",
    ) -> None:
        self.configure(kernel_size, strides, pad_mode, pad_mode.lower(), data_format)

    def configure(self, kernel_size: Any, strides: Any, pad_mode: str, padding: str | Sides, data_format: str) -> None:
        self.kernel_size, self.strides = self._sizes("kernel_size", kernel_size), self._sizes("strides", strides)
        self.pad_mode, self.padding, self.data_format = pad_mode.upper(), padding, data_format.upper()

    def add_prim_attr(self, name: str, value: Any) -> Any:
        if name == "pad_mode" and value.lower() != "pad":
            super().add_prim_attr("padding", value.lower())
        return super().add_prim_attr(name, value)

    def _sizes(self, name: str, value: Any) -> Sides:
        """Gradient operators were given the forward one's attributes: (1, 1, h, w), or with an argmax (1, h, w, 1)."""
        if "Grad" in self.name and "Argmax" in self.name and np.shape(value) == (4,):
            value = value[1:3]
        return (1, 1, *per_axis(name, value, self.rank, whole="Grad" in self.name or self.rank == 3))

    def relative(self, cls: type[Primitive]) -> Any:
        """Another pooling operator, with the same windows."""
        other = object.__new__(cls)
        vars(other).update(self.attrs, rank=self.rank)
        return other

    def windows(self, shape: Sides) -> Windows:
        if len(shape) != self.rank + 2:
            raise ValueError(f"the images must have rank {self.rank + 2}, but have shape {shape}")
        sides, dilation = shape_channels_last(shape, self.data_format)[1:-1], self.dilation or (1,) * self.rank
        return windows_over(sides, self.kernel_size[2:], self.strides[2:], dilation, self.padding, self.ceil_mode)

    def pooled_shape(self, shape: Sides) -> Sides:
        counts = self.windows(shape).counts
        return shape_in_format((shape[0], *counts, shape_channels_last(shape, self.data_format)[-1]), self.data_format)

    def last(self, x: Array) -> Array:
        return channels_last(x, self.data_format)

    def reduced(self, ufunc: np.ufunc, x: Array, fill: Any) -> Array:
        """Each window's values, combined by `ufunc`."""
        view = self.windows(x.shape).view(self.last(x), fill)
        return in_format(ufunc.reduce(view, tuple(range(-1 - self.rank, -1)), x.dtype), self.data_format)

    def for_pieces(self, add: Callable[[Piece], None], windows: Windows, y: Array) -> None:
        """Call `add` on parts of the windows that cover them all. It may add to a canvas."""
        add((slice(None),))

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        return {
            "kernel_size": sample_sizes(draw, cls.rank, 5 - cls.rank),
            "strides": sample_sizes(draw, cls.rank, 3),
            "pad_mode": draw.choice("valid", "same"),
            "data_format": draw.choice("NCHW", "NHWC") if cls.rank == 2 else "NCDHW",
        }

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        attributes = cls.sample_attributes(draw)
        self = cls(**attributes)
        dilation = self.dilation or (1,) * cls.rank
        sides = [(k - 1) * d + draw.side(1, 33, usual=3) for k, d in zip(self.kernel_size[2:], dilation)]
        x = draw.floats(shape_in_format((draw.integer(1, 2), *sides, draw.side(1, 33, usual=2)), self.data_format))
        inputs = self.sample_inputs(draw, x)
        return Call(*[inputs[name] for name in cls.signature().positions], **attributes)

    def sample_inputs(self, draw: Draw, x: Array) -> dict[str, Any]:
        """Whatever a member of the family might take, by name."""
        y = self.reduced(np.maximum, x, -np.inf)
        gradients = {"dy": draw.floats(y.shape), "ddx": draw.floats(x.shape)}
        return {"x": x, "y": y, **gradients, "size": in_either_form(draw, x.shape)}
