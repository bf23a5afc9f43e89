"""Hypothesis strategies for MindSpore's values and for calls of its primitives. Each shrinks to a small case."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ..core.checks import Must, NonNegativeInt, PositiveInt, checked
from ..core.extremes import LAYOUTS
from ..core.namespaces import optional
from ..core.primitive import Primitive
from ..core.sampling import TooLarge
from ..core.tensor import Tensor, wrap
from ..core.tensor import dtype as mstype
from .cases import Case
from .custom import sampled_class
from .search import EVERY_DTYPE, Source

__all__ = ["broadcastable_shapes", "calls", "dtypes", "shapes", "tensors"]

Kinds = Annotated[str, Must("made of the letters f, i, u and b", lambda kinds: kinds and set(kinds) <= set("fiub"))]


def _strategies() -> Any:
    return optional("hypothesis.strategies", "testing")


def _numpy_strategies() -> Any:
    return optional("hypothesis.extra.numpy", "testing")


def _as_numpy(dtype: Any) -> np.dtype:
    return dtype.numpy if isinstance(dtype, mstype.DType) else np.dtype(dtype)


@checked
def dtypes(kinds: Kinds = "fiub") -> Any:
    """MindSpore's dtypes of these NumPy kinds: float, int, unsigned, bool. The simplest is float32."""
    chosen = [dtype for dtype in map(np.dtype, EVERY_DTYPE) if dtype.kind in kinds]
    return _strategies().sampled_from([mstype.FROM_NUMPY[dtype] for dtype in chosen])


@checked
def shapes(
    min_rank: NonNegativeInt = 0, max_rank: int | None = None, min_side: NonNegativeInt = 0, max_side: int | None = None
) -> Any:
    """Tuples of lengths. Unless the limits say otherwise, the rank is up to 3 and a length up to 4."""
    max_rank = max(3, min_rank) if max_rank is None else max_rank
    max_side = max(4, min_side) if max_side is None else max_side
    if min_rank > max_rank or min_side > max_side:
        raise ValueError(f"no shape has a rank from {min_rank} to {max_rank} and sides from {min_side} to {max_side}")
    sides = [*range(max(min_side, 1), max_side + 1), *[0] * (min_side == 0)]  # 1 is simpler than an empty axis
    return _strategies().lists(_strategies().sampled_from(sides), min_size=min_rank, max_size=max_rank).map(tuple)


@checked
def broadcastable_shapes(
    count: PositiveInt = 2, max_rank: NonNegativeInt = 3, min_side: NonNegativeInt = 0, max_side: PositiveInt = 4
) -> Any:
    """Tuples of `count` shapes that broadcast together."""
    limits = {"max_dims": max_rank, "min_side": min_side, "max_side": max_side}
    return _numpy_strategies().mutually_broadcastable_shapes(num_shapes=count, **limits).map(lambda x: x.input_shapes)


@checked
def tensors(dtype: Any = None, shape: Any = None, low: float = -8, high: float = 8, non_finite: bool = False) -> Any:
    """Tensors with values from `low` to `high`, often equal ones, and sometimes not contiguous in memory.

    `dtype` and `shape` are values or strategies. With `non_finite`, floats may also be NaN or infinite.
    """
    st = _strategies()
    if low > high:
        raise ValueError(f"For 'tensors', 'low' must not be above 'high', but got {low} and {high}")

    def strategy(given: Any, default: Any) -> Any:
        return default if given is None else given if isinstance(given, st.SearchStrategy) else st.just(given)

    @st.composite
    def tensors(draw: Any) -> Tensor:
        kind, sides = _as_numpy(draw(strategy(dtype, dtypes()))), tuple(draw(strategy(shape, shapes())))
        array = draw(_numpy_strategies().arrays(kind, sides, elements=_elements(kind, low, high, non_finite)))
        return wrap(draw(st.sampled_from([*LAYOUTS.values()]))(array) if array.ndim and draw(st.booleans()) else array)

    return tensors()


def _elements(dtype: np.dtype, low: float, high: float, non_finite: bool) -> Any:
    st = _strategies()
    if dtype.kind == "b":
        return st.booleans()
    if dtype.kind in "iu":
        return st.integers(math.ceil(max(low, np.iinfo(dtype).min)), math.floor(min(high, np.iinfo(dtype).max)))
    largest = float(np.finfo(dtype).max)
    least, most = dtype.type(max(low, -largest)), dtype.type(min(high, largest))
    # A limit that this dtype cannot hold is rounded inwards.
    least = np.nextafter(least, most) if float(least) < low else least
    most = np.nextafter(most, least) if float(most) > high else most
    finite = st.floats(float(least), float(most), width=8 * dtype.itemsize)
    return finite | st.sampled_from([math.nan, math.inf, -math.inf]) if non_finite else finite


def calls(primitive: str | type[Primitive], dtypes: Any = None, non_finite: bool = False, wide: bool = True) -> Any:
    """Valid attributes and inputs for a primitive, as a `Case`. Where it has a choice, it takes one of `dtypes`.

    With `non_finite` they may hold NaN and infinity. Without `wide` they stay small, with values from -3 to 3.
    """
    source = Source(sampled_class(primitive), dtype_names(dtypes), non_finite, wide)
    if dtypes is not None:
        require_drawn(source, dtype_names(dtypes))
    return drawn_calls(source)


def drawn_calls(source: Source) -> Any:
    st = _strategies()

    @st.composite
    def cases(draw: Any) -> Case:
        try:
            return source.case(lambda low, high: draw(st.integers(low, high)))
        except TooLarge:
            return draw(st.nothing())

    return cases()


def dtype_names(dtypes: Any) -> Sequence[str]:
    """From one dtype or several, MindSpore's or NumPy's. None stands for all the usual ones."""
    if dtypes is None:
        return EVERY_DTYPE
    names = [_as_numpy(dtype).name for dtype in (dtypes if isinstance(dtypes, (tuple, list)) else [dtypes])]
    if not names:
        raise ValueError("'dtypes' must name at least one dtype")
    return names


def require_drawn(source: Source, dtypes: Sequence[str], non_finite: bool = False) -> None:
    """A check must not pass for having tried something else than it was asked to."""
    missing, seen = {*dtypes, *["NaN or infinity"] * non_finite}, set()
    for case in source.cases(500):
        seen |= {x.dtype.name for x in case.arrays}
        missing -= {*seen, *["NaN or infinity"] * bool(case.magnitudes()[1] == np.inf)}
        if not missing:
            return
    drawn = ", ".join(sorted(seen)) or "no tensor"
    raise ValueError(f"the sample of {source.cls.name} never draws {', '.join(sorted(missing))}; it gave {drawn}")
