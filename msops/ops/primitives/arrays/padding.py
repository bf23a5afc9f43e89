"""Making a tensor larger: with zeros, with its mirror image, or with copies of itself."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from ....core.checks import PositiveInt
from ....core.operands import Array, Converted, FloatTensor, Numbers, Shape, as_ints, require_min_rank
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from .._derived import transposed

Pairs = tuple[tuple[int, ...], ...]


def as_pairs(paddings: Any) -> Pairs:
    """(before, after) for each axis, from nested sequences or a matrix."""
    rows = np.asarray(paddings).tolist() if isinstance(paddings, (Tensor, np.ndarray)) else paddings
    if not isinstance(rows, (tuple, list)):
        raise TypeError(f"the paddings must be a tuple of pairs, but got {paddings!r}")
    pairs = tuple(map(as_ints, rows))
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError(f"each of the paddings must be a pair, but they are {pairs}")
    return pairs


Paddings = Annotated[Pairs, Converted(as_pairs)]


def interior(shape: Sequence[int], pairs: Pairs) -> tuple[Any, ...]:
    """Where a tensor of `shape` lies once it is padded."""
    if len(pairs) != len(shape):
        raise ValueError(f"there must be a pair of paddings for each of the {len(shape)} axes, but they are {pairs}")
    if any(min(pair) < 0 for pair in pairs):
        raise ValueError(f"the paddings cannot be negative, but are {pairs}")
    return (*(slice(before, before + n) for n, (before, _) in zip(shape, pairs)), ...)


class Pad(Primitive):
    """x, with `paddings[i]` = (before, after) zeros on axis i."""

    widens = False

    def __init__(self, paddings: tuple) -> None:
        self.paddings = as_pairs(paddings)

    def kernel(self, x: Array) -> Array:
        inside = interior(x.shape, self.paddings)
        out = np.zeros_like(x, shape=[n + sum(pair) for n, pair in zip(x.shape, self.paddings)])
        out[inside] = x
        return out

    def grad(self, dout: Tensor, x_shape: tuple[int, ...]) -> Tensor:
        return op.getitem(dout, interior(x_shape, self.paddings))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(min_rank=1))
        return Call(x, paddings=tuple((draw.integer(0, 2), draw.integer(0, 2)) for _ in x.shape))


@attributes
class Padding(Primitive):
    """Fills a last axis of length 1 up to `pad_dim_size` with zeros."""

    widens = False

    pad_dim_size: PositiveInt = 8

    def compose(self, x: Tensor) -> Tensor:
        require_min_rank("x", x, 2)
        if x.shape[-1] != 1:
            raise ValueError("the last axis must have length 1")
        return Pad(((0, 0),) * (x.ndim - 1) + ((0, self.pad_dim_size - 1),))(x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array((*draw.shape(1, 2), 1)), pad_dim_size=draw.integer(1, 4))


@attributes
class Mirroring(Primitive, family=True):
    mode: Literal["REFLECT", "SYMMETRIC"] = "REFLECT"

    def require_room(self, shape: Sequence[int], paddings: Pairs) -> None:
        interior(shape, paddings)
        if any(max(pair) > max(n - (self.mode == "REFLECT"), 0) for n, pair in zip(shape, paddings)):
            raise ValueError(f"shape {tuple(shape)} is too small to mirror {paddings} from, in mode {self.mode}")


class MirrorPad(Mirroring):
    """Pads x with its mirror image. "SYMMETRIC" repeats the edge itself, and "REFLECT" does not."""

    widens = False

    def kernel(self, x: Array, paddings: Paddings) -> Array:
        self.require_room(x.shape, paddings)
        return np.pad(x, paddings, "reflect" if self.mode == "REFLECT" else "symmetric")

    def grad(self, dout: Tensor, paddings: Any) -> Tensor:
        return MirrorPadGrad(self.mode)(dout, paddings)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, mode = draw.array(draw.shape(1, 3, 1, 3)), draw.choice("REFLECT", "SYMMETRIC")
        paddings = [[draw.integer(0, n - (mode == "REFLECT")) for _ in range(2)] for n in x.shape]
        return Call(x, np.array(paddings, np.int64), mode=mode)


class MirrorPadGrad(Mirroring):
    """Folds the margins of dy back onto the elements that they mirrored."""

    def kernel(self, dy: Numbers, paddings: Paddings) -> Array:
        interior(dy.shape, paddings)
        self.require_room([n - sum(pair) for n, pair in zip(dy.shape, paddings)], paddings)
        edge = int(self.mode == "REFLECT")
        for axis, (before, after) in enumerate(paddings):
            if before or after:
                padded = np.moveaxis(dy, axis, 0)
                folded = padded[before : len(padded) - after].copy(order="K")
                folded[edge : edge + before] += padded[:before][::-1]
                folded[::-1][edge : edge + after] += padded[len(padded) - after :]
                dy = np.moveaxis(folded, 0, axis)
        return dy

    def grad(self, dout: Tensor, paddings: Any) -> Tensor:
        return MirrorPad(self.mode)(dout, paddings)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        forward = MirrorPad.sample(draw)
        x, paddings = forward.inputs
        return Call(draw.floats((x.shape + paddings.sum(1)).tolist()), paddings, **forward.attributes)


class Tile(Primitive, functions=["tile"]):
    """x, repeated `multiples[i]` times along axis i. Further multiples add leading axes."""

    widens = False

    def kernel(self, x: Array, multiples: Shape) -> Array:
        if len(multiples) < x.ndim and set(multiples) - {1}:
            raise ValueError(f"there must be a multiple for each of the {x.ndim} axes")
        if min(multiples, default=1) < 1:
            raise ValueError("each of 'multiples' must be above 0")
        return np.tile(x, multiples)

    def grad(self, dout: Tensor, x_shape: tuple[int, ...]) -> Tensor:
        sides = (1,) * (dout.ndim - len(x_shape)) + x_shape
        copies_and_sides = [n for tiled, side in zip(dout.shape, sides) for n in (tiled // max(side, 1), side)]
        summed = op.reduce_sum(op.reshape(dout, copies_and_sides), tuple(range(0, 2 * dout.ndim, 2)))
        return op.reshape(summed, x_shape)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape(max_rank=2, max_side=3))
        return Call(x, draw.shape(max(x.ndim, 1), 3, 1, 2))


@attributes
class PadV3(Primitive):
    """Pads from the last axis backwards: with a constant, the mirror image or the edge. A negative padding removes.

    `paddings` is (before, after) for one axis after another, or unless contiguous all the befores and then the afters.
    """

    widens = False
    constants = ("constant_value",)

    mode: Literal["constant", "reflect", "edge"] = "constant"
    paddings_contiguous: bool = True

    def compose(self, x: Tensor, paddings: Shape, constant_value: Any = None) -> Tensor:
        for axis, (before, after) in self.pairs(paddings, x.ndim):
            sources = self._sources(np.arange(-before, x.shape[axis] + after), x.shape[axis])
            outside = (sources == x.shape[axis]).reshape(-1, *[1] * (x.ndim - 1 - axis))
            x = op.gather(x, Tensor(sources), axis)
            x = x if constant_value is None else op.MaskedFill()(x, Tensor(outside), constant_value)
        return x

    def pairs(self, paddings: Any, rank: int) -> list[tuple[int, Array]]:
        """Each padded axis, with the amounts before and after it."""
        sides = np.array(as_ints(paddings), int)
        if len(sides) % 2 or len(sides) > 2 * rank:
            raise ValueError(f"'paddings' must be up to {rank} pairs")
        pairs = sides.reshape(-1, 2) if self.paddings_contiguous else sides.reshape(2, -1).T
        return list(zip(reversed(range(rank)), pairs))

    def _sources(self, positions: Array, length: int) -> Array:
        """Where each element comes from; for the constant, from past the end."""
        if self.mode == "constant":
            return np.where((positions < 0) | (positions >= length), length, positions)
        if self.mode == "edge":
            return positions.clip(0, length - 1)
        mirrored = length - 1 - abs(length - 1 - abs(positions))
        if (mirrored < 0).any() or (positions <= -length).any():
            raise ValueError(f"an axis of length {length} is too short to mirror that much from")
        return mirrored

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, mode = draw.floats(draw.shape(3, 3, 2, 3)), draw.choice("constant", "reflect", "edge")
        return Call(x, draw.ints([2 * draw.integer(1, 2)], 0, 1), *[draw.floats(())] * (mode == "constant"), mode=mode)


@attributes
class PadV3Grad(Primitive):
    """The gradient of PadV3's `x`."""

    mode: Literal["reflect", "edge"] = "reflect"
    paddings_contiguous: bool = True

    def compose(self, dy: FloatTensor, paddings: Shape) -> Tensor:
        pad, shape = PadV3(self.mode, self.paddings_contiguous), [*dy.shape]
        for axis, pair in pad.pairs(paddings, dy.ndim):
            shape[axis] -= sum(pair)
        return transposed(lambda x: pad.compose(x, paddings), shape, dy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        paddings = draw.ints([2 * draw.integer(1, 2)], 0, 1)
        return Call(draw.floats((1, 4, 5)), paddings, mode=draw.choice("reflect", "edge"))
