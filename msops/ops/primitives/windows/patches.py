"""The values of each window, laid out as channels: tap by tap, and within a tap channel by channel."""

from collections.abc import Sequence
from typing import Any

from ....core.checks import PositiveInt
from ....core.operands import Array, Numbers, Shape
from ....core.sampling import Draw
from ....core.settings import differences
from ....core.tensor import Tensor
from ._geometry import Sides, ValidOrSame, in_format, sample_sizes, shape_channels_last
from ._pooling import Pooling


class Patches(Pooling, family=True):
    def kernel(self, x: Numbers) -> Array:
        windows = self.windows(x.shape)
        view = windows.view(self.last(x))
        patches = view.copy().reshape(len(x), *windows.counts, len(windows.taps) * view.shape[-1])
        return in_format(patches, self.data_format)

    def grad(self, dout: Tensor, x_shape: Sides) -> Tensor:
        return self.relative(PatchesGrad)(dout, x_shape)

    def spatial(self, name: str, value: Any) -> Sides:
        """The entries for the spatial axes, from those for all axes."""
        if isinstance(value, int):
            return (value,) * self.rank
        batch, *sides, channel = shape_channels_last(value, self.data_format) if len(value) > 1 else (0, 0)
        if (batch, channel, len(sides)) != (1, 1, self.rank):
            raise ValueError(f"For '{self.name}', '{name}' must be {self.data_format} with N and C 1, but got {value}")
        return tuple(sides)


class PatchesGrad(Pooling, family=True):
    """Adds each patch back at its place, in zeros of the shape `size`."""

    def kernel(self, dy: Numbers, size: Shape) -> Array:
        windows = self.windows(size)
        dx, view = windows.canvas(size[0], shape_channels_last(size, self.data_format)[-1], dy.dtype)
        patches = self.last(dy).reshape(view.shape)
        for tap in windows.taps:
            view[tap] += patches[tap]
        return in_format(dx, self.data_format)

    def grad(self, dout: Tensor) -> Tensor:
        return self.relative(Patches)(dout)


class ExtractImagePatches(Patches):
    """The patches of images. `rates` is the dilation. Up to 1.0 images and attributes were NHWC, which is detected."""

    def __init__(
        self,
        ksizes: Sequence[PositiveInt],
        strides: Sequence[PositiveInt],
        rates: Sequence[PositiveInt],
        padding: ValidOrSame = "valid",
    ) -> None:
        is_old = differences.PATCHES_ARE_NHWC or any(
            max(sizes[1:2], default=1) > 1 for sizes in (ksizes, strides, rates)
        )
        self.data_format, self.ksizes, self.rates = "NHWC" if is_old else "NCHW", ksizes, rates
        self.dilation = self.spatial("rates", rates)
        kernel_size, steps = self.spatial("ksizes", ksizes), self.spatial("strides", strides)
        self.configure(kernel_size, steps, padding, padding.lower(), self.data_format)
        if differences.PATCHES_MIX_LAYOUTS:
            self.data_format = "NCHW"

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        sizes = {name: (1, 1, *sample_sizes(draw, 2, 2)) for name in ("ksizes", "strides", "rates")}
        return {**sizes, "padding": draw.choice("valid", "same")}


class ExtractVolumePatches(Patches):
    """The patches of volumes."""

    rank, data_format = 3, "NCDHW"

    def __init__(
        self,
        kernel_size: PositiveInt | Sequence[PositiveInt],
        strides: PositiveInt | Sequence[PositiveInt],
        padding: ValidOrSame,
    ) -> None:
        sizes, steps = self.spatial("kernel_size", kernel_size), self.spatial("strides", strides)
        self.configure(sizes, steps, padding, padding.lower(), self.data_format)

    @classmethod
    def sample_attributes(cls, draw: Draw) -> dict[str, Any]:
        sizes = {name: (1, 1, *sample_sizes(draw, 3, 2)) for name in ("kernel_size", "strides")}
        return {**sizes, "padding": draw.choice("valid", "same")}
