"""Layers that pad their input."""

from typing import Literal

from ...core.checks import NonNegativeInt, checked
from ...core.operands import require_min_rank
from ...core.registry import op
from ...core.tensor import Tensor
from ...ops.functional.arrays import pad
from ...ops.primitives.arrays.padding import Pairs, as_pairs
from ..cell import Cell

__all__ = ["ConstantPad1d", "ConstantPad2d", "ConstantPad3d", "Pad", "ReflectionPad1d", "ReflectionPad2d", "ZeroPad2d"]


class Pad(Cell):
    """Adds `paddings[i]` = (before, after) elements on axis i: zeros, or a mirror image as in `MirrorPad`."""

    @checked
    def __init__(self, paddings: tuple, mode: Literal["CONSTANT", "REFLECT", "SYMMETRIC"] = "CONSTANT") -> None:
        super().__init__()
        if len(paddings) > 4:
            raise ValueError(f"For 'Pad', there can be paddings for up to 4 axes, but got {paddings}")
        self.paddings, self.mode = as_pairs(paddings), mode
        self.pad = op.Pad(paddings) if mode == "CONSTANT" else op.MirrorPad(mode)

    def construct(self, x: Tensor) -> Tensor:
        return self.pad(x) if self.mode == "CONSTANT" else self.pad(x, self.paddings)


class LastAxesPad(Cell):
    """`padding` is (left, right, top, bottom, ...), from the last axis backwards, or one int for all of those."""

    axes: int

    def __init__(self, padding: int | tuple[int, ...]) -> None:
        super().__init__()
        sides = padding if isinstance(padding, tuple) else (padding,) * 2 * self.axes
        if len(sides) % 2 or len(sides) > 2 * self.axes:
            raise ValueError(f"For '{type(self).__name__}', 'padding' must be up to {self.axes} pairs, but is {sides}")
        self.padding = tuple(zip(sides[::2], sides[1::2]))[::-1]

    def pairs_for(self, x: Tensor) -> Pairs:
        require_min_rank("x", x, len(self.padding))
        return ((0, 0),) * (x.ndim - len(self.padding)) + self.padding


class ConstantPad1d(LastAxesPad):
    """Pads the last axis with `value`. A negative padding removes elements."""

    axes = 1

    @checked
    def __init__(self, padding: int | tuple[int, ...], value: float) -> None:
        super().__init__(padding)
        self.value = value

    def construct(self, x: Tensor) -> Tensor:
        pairs = self.pairs_for(x)
        if self.value == 0:
            return pad(x, pairs)
        return op.select(pad(op.ones_like(x), pairs) == 1, pad(x, pairs), op.cast(self.value, x.dtype))


class ConstantPad2d(ConstantPad1d):
    """Pads the last two axes with `value`."""

    axes = 2


class ConstantPad3d(ConstantPad1d):
    """Pads the last three axes with `value`."""

    axes = 3


class ZeroPad2d(ConstantPad2d):
    """Pads the last two axes with zeros."""

    def __init__(self, padding: int | tuple[int, ...]) -> None:
        super().__init__(padding, 0)


class ReflectionPad1d(LastAxesPad):
    """Pads the last axis with its mirror image, without repeating the edge."""

    axes = 1

    @checked
    def __init__(self, padding: NonNegativeInt | tuple[NonNegativeInt, ...]) -> None:
        super().__init__(padding)

    def construct(self, x: Tensor) -> Tensor:
        return op.MirrorPad("REFLECT")(x, self.pairs_for(x))


class ReflectionPad2d(ReflectionPad1d):
    """Pads the last two axes with their mirror image."""

    axes = 2
