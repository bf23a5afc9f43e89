"""A convolution's windows as the rows or columns of a matrix. Each device had its own order of axes.

Apart from 1.10's Im2Col these ran only on Ascend or the GPU. They are derived from upstream's source, and were not
compared with hardware.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from ....core.checks import NonNegativeInt, PositiveInt, one_of
from ....core.operands import Array, Floats, Reals, require_rank
from ....core.primitive import Primitive
from ....core.sampling import Call, Draw
from ....core.settings import differences
from ..linalg.preconditioning import TILE, in_channel_groups
from ._geometry import PadMode, Sides, ValidOrSame, channels_last, padding_of, per_axis, sample_sizes, windows_over

Sizes = PositiveInt | Sequence[PositiveInt]
FourSizes = tuple[PositiveInt, PositiveInt, PositiveInt, PositiveInt]


class Unfolding(Primitive, family=True):
    widens = False

    def set_geometry(self, kernel: Sizes, stride: Sizes, dilation: Sizes, padding: str | Sides) -> None:
        sizes = {"kernel size": kernel, "stride": stride, "dilation": dilation}
        self._kernel, self._stride, self._dilation = (per_axis(*item, 2, whole=True) for item in sizes.items())
        self._padding = padding

    def windows(self, x: Array) -> Array:
        """(N, Ho, Wo, kh, kw, C)."""
        require_rank("x", x, 4)
        geometry = windows_over(x.shape[2:], self._kernel, self._stride, self._dilation, self._padding)
        return geometry.view(channels_last(x))

    @staticmethod
    def sample_images(draw: Draw, channels: int = 2) -> Array:
        return draw.floats((draw.side(1, 2), channels, draw.side(4, 5), 4))


class ThorIm2Col(Unfolding):
    """The windows of Conv2D, as (C, kh, kw, N, Ho, Wo). Up to 1.8 it was named Im2Col."""

    def __init__(
        self,
        kernel_size: Sizes,
        pad_mode: PadMode = "valid",
        pad: NonNegativeInt = 0,
        stride: Sizes = 1,
        dilation: Sizes = 1,
    ) -> None:
        self.kernel_size, self.stride, self.dilation = kernel_size, stride, dilation
        self.pad_mode, self.pad = pad_mode, pad
        amount = pad if pad_mode.lower() == "pad" else 0  # the other modes work it out
        self.set_geometry(kernel_size, stride, dilation, padding_of(pad_mode, amount, 2))

    def kernel(self, x: Floats) -> Array:
        return self.windows(x).transpose(5, 3, 4, 0, 1, 2).copy()

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        sizes = {name: sample_sizes(draw, 2, 2) for name in ("kernel_size", "stride", "dilation")}
        mode = draw.choice("valid", "same", "pad")
        return Call(cls.sample_images(draw), pad_mode=mode, pad=int(mode == "pad"), **sizes)


def _spread(sizes: int | Sequence[int], count: int) -> list[int]:
    """Too few sizes are each repeated, so that (1, 2) for 4 sides is (1, 1, 2, 2)."""
    return np.repeat(sizes, max(count // np.size(sizes), 1)).tolist()


class Im2Col(Unfolding):
    """The windows as (N, C · kh · kw, Ho, Wo). Given the arguments of 1.8 or before, it makes a ThorIm2Col."""

    def __new__(cls, *args: Any, **named: Any) -> Any:
        has_pad_mode = len(args) > 1 and isinstance(args[1], str)
        by_position = has_pad_mode or (args and differences.IM2COL_IS_THORS)
        if by_position or named.keys() & {"kernel_size", "pad_mode", "pad", "stride", "dilation"}:
            return ThorIm2Col(*args, **named)
        return super().__new__(cls)

    def __init__(
        self,
        ksizes: Sizes,
        strides: Sizes = 1,
        dilations: Sizes = 1,
        padding_mode: Annotated[str, one_of("CALCULATED", "SAME", "VALID")] = "CALCULATED",
        pads: NonNegativeInt | Sequence[NonNegativeInt] = 0,
    ) -> None:
        self.ksizes, self.strides, self.dilations = ksizes, strides, dilations
        self.padding_mode, self.pads = padding_mode.upper(), pads
        kernel, stride, dilation = (_spread(size, 2) for size in (ksizes, strides, dilations))
        amounts = per_axis("pads", _spread(pads, 4), 4)
        self.set_geometry(
            kernel, stride, dilation, amounts if self.padding_mode == "CALCULATED" else padding_mode.lower()
        )

    def kernel(self, x: Reals) -> Array:
        windows = self.windows(x)
        return windows.transpose(0, 5, 3, 4, 1, 2).copy().reshape(len(x), -1, *windows.shape[1:3])

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        sizes = {name: sample_sizes(draw, 2, 2) for name in ("ksizes", "strides", "dilations")}
        return Call(cls.sample_images(draw), pads=draw.integer(0, 1), **sizes)


class CusImg2Col(Unfolding):
    """A row for each window, with columns in the order (C // 16, kh, kw, C % 16). Each side is padded by k // 2."""

    def __init__(
        self,
        ksizes: FourSizes,
        strides: FourSizes,
        dilates: tuple[Literal[1], ...] = (1, 1, 1, 1),
        mode: Literal["NC1HWC0"] = "NC1HWC0",
    ) -> None:
        self.ksizes, self.strides, self.dilates, self.mode = ksizes, strides, dilates, mode
        _, height, width, _ = ksizes
        self.set_geometry((height, width), strides[1:3], 1, (height // 2, height // 2, width // 2, width // 2))

    def kernel(self, x: Floats) -> Array:
        windows = self.windows(x)[:, : x.shape[2] // self._stride[0], : x.shape[3] // self._stride[1]]
        return in_channel_groups(windows.reshape(-1, *windows.shape[3:]))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        side, step = draw.choice(1, 3), draw.integer(1, 2)
        return Call(cls.sample_images(draw, draw.choice(3, 32)), ksizes=(1, side, side, 1), strides=(1, step, step, 1))


class NewIm2Col(Unfolding):
    """The windows as (N, Ho, Wo, kh · kw · C). The kernel is closed, and the order within the last axis is a guess."""

    def __init__(
        self,
        ksizes: Sizes,
        padding_mode: ValidOrSame = "SAME",
        strides: Sizes = 1,
        dilations: Sizes = 1,
        pads: Literal[0] = 0,
    ) -> None:
        self.ksizes, self.padding_mode, self.strides = ksizes, padding_mode.upper(), strides
        self.dilations, self.pads = dilations, pads
        self.set_geometry(ksizes, strides, dilations, padding_mode.lower())

    def kernel(self, x: Reals) -> Array:
        windows = self.windows(x)
        return windows.copy().reshape(*windows.shape[:3], -1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        mode, step = draw.choice("SAME", "VALID"), draw.integer(1, 2)
        return Call(cls.sample_images(draw), ksizes=sample_sizes(draw, 2, 3), padding_mode=mode, strides=step)


class LoadIm2Col(Unfolding):
    """CusImg2Col's matrix with "same" padding, in tiles of 16 by 16. The order of its values is a guess."""

    def __init__(
        self,
        ksizes: Sizes,
        strides: Sizes,
        pad_mode: ValidOrSame = "same",
        dilates: tuple[Literal[1], ...] = (1, 1, 1, 1),
    ) -> None:
        self.ksizes, self.strides, self.pad_mode, self.dilates = ksizes, strides, pad_mode.lower(), dilates
        self.set_geometry(ksizes, strides, 1, self.pad_mode)

    def kernel(self, x: Floats) -> Array:
        windows = self.windows(x)
        matrix = in_channel_groups(windows.reshape(-1, *windows.shape[3:]))
        if len(matrix) % TILE or x.shape[1] % TILE:
            raise ValueError("16 must divide the number of channels, and the number of windows in the batch")
        tiles = matrix.reshape(-1, TILE, matrix.shape[1] // TILE, TILE).swapaxes(1, 2)
        return tiles if len(tiles) % len(x) else tiles.reshape(len(x), -1, *tiles.shape[1:])

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats((2, 16, draw.choice(2, 4), 4)), ksizes=sample_sizes(draw, 2, 2), strides=(1, 1))
