"""Layers that pad their input."""

from typing import Literal

from ...core.checks import NonNegativeInt, checked
from ...core.operands import require_min_rank
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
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
        self.mode, pairs = mode, as_pairs(paddings)
        self.paddings = pairs if mode == "CONSTANT" else Tensor(pairs, mstype.int64)
        self.pad = op.Pad(paddings) if mode == "CONSTANT" else op.MirrorPad(mode)

    def construct(self, x: Tensor) -> Tensor:
        return self.pad(x) if self.mode == "CONSTANT" else self.pad(x, self.paddings)


class LastAxesPad(Cell):
    """`padding` is (left, right, top, bottom, ...), from the last axis backwards, or one int for all of those."""

    _axes: int

    def __init__(self, padding: int | tuple[int, ...]) -> None:
        super().__init__()
        sides = padding if isinstance(padding, tuple) else (padding,) * 2 * self._axes
        if len(sides) % 2 or len(sides) > 2 * self._axes:
            raise ValueError(f"For '{type(self).__name__}', 'padding' must be up to {self._axes} pairs, but is {sides}")
        self.padding = [list(pair) for pair in zip(sides[::2], sides[1::2])][::-1]

    def _pairs_for(self, x: Tensor) -> Pairs:
        require_min_rank("x", x, len(self.padding))
        return ((0, 0),) * (x.ndim - len(self.padding)) + as_pairs(self.padding)


class _ConstantPad(LastAxesPad):
    @checked
    def __init__(self, padding: int | tuple[int, ...], value: float) -> None:
        super().__init__(padding)
        self.value = value

    def construct(self, x: Tensor) -> Tensor:
        pairs = self._pairs_for(x)
        if self.value == 0:
            return pad(x, pairs)
        return op.select(pad(op.ones_like(x), pairs) == 1, pad(x, pairs), op.cast(self.value, x.dtype))


class ConstantPad1d(_ConstantPad):
    """Pads the last axis with `value`. A negative padding removes elements."""

    _axes = 1


class ConstantPad2d(_ConstantPad):
    """Pads the last two axes with `value`. A negative padding removes elements."""

    _axes = 2


class ConstantPad3d(_ConstantPad):
    """Pads the last three axes with `value`. A negative padding removes elements."""

    _axes = 3


class ZeroPad2d(_ConstantPad):
    """Pads the last two axes with zeros."""

    _axes = 2

    def __init__(self, padding: int | tuple[int, ...]) -> None:
        super().__init__(padding, 0)


class _ReflectionPad(LastAxesPad):
    @checked
    def __init__(self, padding: NonNegativeInt | tuple[NonNegativeInt, ...]) -> None:
        super().__init__(padding)

    def construct(self, x: Tensor) -> Tensor:
        return op.MirrorPad("REFLECT")(x, self._pairs_for(x))


class ReflectionPad1d(_ReflectionPad):
    """Pads the last axis with its mirror image, without repeating the edge."""

    _axes = 1


class ReflectionPad2d(_ReflectionPad):
    """Pads the last two axes with their mirror image, without repeating the edge."""

    _axes = 2
