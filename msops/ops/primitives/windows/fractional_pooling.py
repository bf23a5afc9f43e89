"""Graham's fractional pooling, which shrinks a side by a ratio that need not be whole, in steps of uneven length."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from ....core.checks import Must
from ....core.operands import Array, FloatTensor, IntTensor, NumberTensor, Shape, as_ints, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.random.engines import Minimal
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap
from ....core.tensor.dtype import float64
from .._derived import gradient_at, transposed
from ..images.filtering import filtered
from ._geometry import Sizes, per_axis, sample_sizes
from .unpooling import placed_at, taken_at

Ratios = Annotated[
    Sequence[float],
    Must("four ratios of 1 or more, 1 at both ends", lambda r: len(r) == 4 and r[0] == r[3] == 1 <= min(r)),
]


def _argmax(x: Array, windows: Sequence[Array]) -> Array:
    """Where in its flattened channel each window of (N, C, *sides) has its first maximum.

    For each axis, `windows` holds a row of positions for each window: the same for all channels, or each one's own.
    """
    rank, positions = len(windows), np.zeros((), int)
    for axis, (side, rows) in enumerate(zip(x.shape[2:], windows)):
        others = [place - 2 * rank for place in range(2 * rank) if place % rank != axis]
        positions = positions * side + np.expand_dims(rows, others)
    counts = positions.shape[-2 * rank : -rank]
    positions = np.broadcast_to(positions, x.shape[:2] + positions.shape[-2 * rank :])
    positions = positions.reshape(*x.shape[:2], math.prod(counts), -1)
    best = np.take_along_axis(x.reshape(*x.shape[:2], 1, -1), positions, -1).argmax(-1)
    return np.take_along_axis(positions, best[..., None], -1).reshape(x.shape[:2] + counts)


class BetweenEdges(Primitive, family=True):
    """A window of an NHWC image runs from one edge to the next, which it includes if `overlapping`."""

    overlapping: bool

    def windows(self, x: Tensor, edges: Sequence[Tensor]) -> list[tuple[Array, Array]]:
        """For both axes, a row of positions for each window, and which of them lie within it."""
        require_rank("x", x, 4)
        found = []
        for side, cuts in zip(x.shape[1:3], edges):
            if cuts.ndim != 1 or len(cuts) < 2 or cuts[0] < 0 or cuts[-1] > side or (np.diff(cuts.frozen()) < 1).any():
                raise ValueError(f"a pooling sequence must ascend from 0 to {side}, but is {cuts.frozen()}")
            starts, stops = cuts.frozen()[:-1, None], np.minimum(cuts.frozen()[1:, None] + self.overlapping, side)
            positions = starts + np.arange((stops - starts).max())
            found.append((np.minimum(positions, stops - 1), positions < stops))
        return found

    def maxima(self, x: Tensor, *edges: Tensor) -> Tensor:
        windows = [positions for positions, _ in self.windows(x, edges)]
        planes = op.transpose(x, (0, 3, 1, 2))
        return op.transpose(taken_at(planes, _argmax(planes.frozen(), windows)), (0, 2, 3, 1))

    def means(self, x: Tensor, *edges: Tensor) -> Tensor:
        taps = self.windows(x, edges)
        areas = np.outer(*[within.sum(1) for _, within in taps])[..., None]
        return op.cast(filtered(op.cast(x, float64), 1, taps) / Tensor(areas, float64), x.dtype)


@attributes
class FractionalMaxPool(BetweenEdges):
    """The maxima of NHWC images that shrink by `pooling_ratio`; and the windows' edges, which the seeds decide."""

    outputs = ("out", "rows", "columns")

    pooling_ratio: Ratios
    pseudo_random: bool = False
    overlapping: bool = False
    deterministic: bool = False
    seed: int = 0
    seed2: int = 0

    def compose(self, x: NumberTensor) -> tuple[Tensor, ...]:
        require_rank("x", x, 4)
        if (self.seed or self.seed2) and not self.deterministic:
            raise ValueError("both seeds must be 0 unless 'deterministic' is true")
        edges = [wrap(self._edges(side, ratio)) for side, ratio in zip(x.shape[1:3], self.pooling_ratio[1:3])]
        return self.pooled(x, *edges), *edges

    def pooled(self, x: Tensor, *edges: Tensor) -> Tensor:
        return self.maxima(x, *edges)

    def _edges(self, side: int, ratio: float) -> Array:
        count, engine = int(np.float32(side) / np.float32(ratio)), Minimal(self.seed or self.seed2)
        if not count:
            raise ValueError(f"a side of {side} cannot shrink by {ratio}")
        step, longer = divmod(side, count)
        if longer and self.pseudo_random:
            mean = side / count
            offset = engine.doubles(1)[0] * min((step + 2) / mean - 1, (side + 1 - step) / mean - (count - 1))
            return np.array([0, *np.ceil(mean * (np.arange(1, count) + offset)) - 1, side], np.int64)
        return np.cumsum([0, *engine.shuffle([step + 1] * longer + [step] * (count - longer))], dtype=np.int64)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats((1, draw.integer(3, 7), draw.integer(2, 5), draw.integer(1, 2)))
        choices = {name: draw.boolean() for name in ("pseudo_random", "overlapping")}
        ratios = [1.0, draw.choice(1.5, 2.5), draw.choice(1.0, 1.5), 1.0]
        return Call(x, pooling_ratio=ratios, deterministic=True, seed=draw.integer(1, 99999), **choices)


class FractionalAvgPool(FractionalMaxPool):
    """FractionalMaxPool, with each window's mean."""

    def pooled(self, x: Tensor, *edges: Tensor) -> Tensor:
        return self.means(x, *edges)


@attributes
class FractionalMaxPoolGrad(BetweenEdges):
    """The gradient of FractionalMaxPool's `x`."""

    overlapping: bool = False

    def compose(
        self, x: NumberTensor, y: NumberTensor, dy: NumberTensor, rows: IntTensor, columns: IntTensor
    ) -> Tensor:
        require_shape("y", y, dy.shape)
        dx = gradient_at(lambda x: self.maxima(x, rows, columns), op.cast(x, float64), op.cast(dy, float64))
        return op.cast(dx, dy.dtype)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, overlapping = draw.floats((1, 5, 3, 2)), draw.boolean()
        edges = np.array([0, draw.integer(2, 3), 5], np.int64), np.array([0, draw.integer(1, 2), 3], np.int64)
        y = cls(overlapping).maxima(wrap(x), *map(wrap, edges)).frozen()
        return Call(x, y, draw.floats(y.shape), *edges, overlapping=overlapping)


@attributes
class FractionalAvgPoolGrad(BetweenEdges):
    """The gradient of FractionalAvgPool's input, whose shape is `shape`."""

    overlapping: bool = False

    def compose(self, shape: Shape, dy: NumberTensor, rows: IntTensor, columns: IntTensor) -> Tensor:
        return op.cast(
            transposed(lambda x: self.means(x, rows, columns), as_ints(shape), op.cast(dy, float64)), dy.dtype
        )

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = FractionalMaxPoolGrad.sample(draw)
        x, _, *rest = call.inputs
        return Call(np.array(x.shape, np.int64), *rest, **call.attributes)


class WithFixedWindows(Primitive, family=True):
    rank, data_format = 2, "NCHW"

    def planes(self, x: Tensor) -> Tensor:
        """As (N, C, *sides). Volumes may lack the batch axis."""
        require_rank("x", x, 4, self.rank + 2)
        x = op.reshape(x, (1,) * (self.rank + 2 - x.ndim) + x.shape)
        return op.transpose(x, (0, 4, 1, 2, 3)) if self.data_format == "NDHWC" else x

    def like(self, x: Tensor, planes: Tensor) -> Tensor:
        """Undoes `planes`."""
        y = op.transpose(planes, (0, 2, 3, 4, 1)) if self.data_format == "NDHWC" else planes
        return op.reshape(y, y.shape[-x.ndim :])


class FractionalMaxPoolWithFixedKsize(WithFixedWindows):
    """The maxima of `output_shape` windows of `ksize`, and where in its flattened channel each was.

    `random_samples` holds a fraction for each image, channel and axis (the width first), which places the long steps.
    """

    outputs = ("out", "argmax")
    mixes = constants = ("random_samples",)

    def __init__(self, ksize: Sizes, output_shape: Sizes, data_format: Literal["NCHW"] = "NCHW") -> None:
        self.ksize, self.output_shape = per_axis("ksize", ksize, 2), per_axis("output_shape", output_shape, 2)

    def compose(self, x: NumberTensor, random_samples: FloatTensor) -> tuple[Tensor, Tensor]:
        planes = self.planes(x)
        require_shape("random_samples", random_samples, (*planes.shape[:2], self.rank))
        if not ((random_samples.frozen() >= 0) & (random_samples.frozen() <= 1)).all():
            raise ValueError("'random_samples' must be from 0 to 1")
        fractions = np.split(random_samples.frozen(), self.rank, -1)[:: -1 if self.rank == 2 else 1]
        argmax = _argmax(
            planes.frozen(), list(map(_spaced, planes.shape[2:], self.ksize, self.output_shape, fractions))
        )
        return self.like(x, taken_at(planes, argmax)), self.like(x, wrap(argmax.astype(np.int64)))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        ksize, counts = sample_sizes(draw, cls.rank, 2), sample_sizes(draw, cls.rank, 5 - cls.rank)
        x = draw.floats((1, 2, *[size + count + draw.integer(0, 3 - cls.rank) for size, count in zip(ksize, counts)]))
        fractions = draw.ints((1, 2, cls.rank), 1, 15).astype(np.float32) / 16
        return Call(x, fractions, ksize=ksize, output_shape=counts)


def _spaced(side: int, size: int, count: int, fraction: Array) -> Array:
    if size + count - 1 > side:
        raise ValueError(f"{count} windows of {size} do not fit in a side of {side}")
    step = (side - size) / max(count - 1, 1)
    starts = ((np.arange(count, dtype=fraction.dtype) + fraction) * step).astype(int) - (fraction * step).astype(int)
    starts[..., -1] = side - size
    return starts[..., None] + np.arange(size)


class FractionalMaxPool3DWithFixedKsize(FractionalMaxPoolWithFixedKsize):
    """FractionalMaxPoolWithFixedKsize for volumes, with the fractions in the order of the axes."""

    rank = 3

    def __init__(
        self, ksize: float | Sequence[float], output_shape: Sizes, data_format: Literal["NCDHW", "NDHWC"] = "NCDHW"
    ) -> None:
        self.ksize = per_axis("ksize", as_ints(np.broadcast_to(ksize, 3)), 3)
        self.output_shape, self.data_format = per_axis("output_shape", output_shape, 3), data_format

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = super().sample(draw)
        return Call(*call.inputs, **call.attributes | {"ksize": tuple(map(float, call.attributes["ksize"]))})


@attributes
class FractionalMaxPoolGradWithFixedKsize(WithFixedWindows):
    """The gradient of FractionalMaxPoolWithFixedKsize's `x`."""

    mixes = ("dy",)

    data_format: Literal["NCHW"] = "NCHW"

    def compose(self, x: NumberTensor, dy: NumberTensor, argmax: IntTensor) -> Any:
        return self.like(x, placed_at(self.planes(dy), self.planes(argmax).frozen(), self.planes(x).shape))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x, dy = draw.floats((1, 2, *[3] * cls.rank)), draw.floats((1, 2, *[2] * cls.rank))
        return Call(x, dy, draw.ints(dy.shape, 0, 3**cls.rank - 1, np.int64))


@attributes
class FractionalMaxPool3DGradWithFixedKsize(FractionalMaxPoolGradWithFixedKsize):
    """The gradient of FractionalMaxPool3DWithFixedKsize's `x`."""

    rank = 3

    data_format: Literal["NCDHW", "NDHWC"] = "NCDHW"  # type: ignore[assignment]
