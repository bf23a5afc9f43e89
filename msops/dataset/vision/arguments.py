"""What the arguments of image transforms must be, and their long forms."""

from collections.abc import Sequence
from typing import Annotated, Any

from ...core.checks import Must, NonNegative, NonNegativeInt, Positive, between

LARGEST = 2**24  # float32 holds every whole number up to this


_IN_ORDER = Must("in the order (low, high)", lambda ends: all(a <= b for a, b in zip(ends[::2], ends[1::2])))
_TWO = Must("2 long", lambda values: len(values) == 2)

Number = Annotated[float, between(-LARGEST, LARGEST)]
Factor = Annotated[float, between(0, LARGEST)]
Hue = Annotated[float, between(-0.5, 0.5)]
Shift = Annotated[float, between(-1, 1)]
Byte = Annotated[int, between(0, 255)]
Bits = Annotated[int, between(1, 8)]
Length = Annotated[int, between(1, LARGEST)]
Size = Length | Sequence[Length]
Fill = Byte | tuple[Byte, ...]
Padding = NonNegativeInt | Annotated[Sequence[NonNegativeInt], Must("2 or 4 long", lambda sides: len(sides) in (2, 4))]
Centre = Annotated[Any, Must("None or (x, y)", lambda at: at is None or (isinstance(at, tuple) and len(at) == 2))]
Cutoff = Annotated[float, Must("0 or more, and below 50", lambda percent: 0 <= percent < 50)]

Scales = Annotated[Sequence[NonNegative], _IN_ORDER, Must("not all 0", any)]
Ratios = Annotated[Sequence[Positive], _IN_ORDER]
Angles = Factor | Annotated[Sequence[Number], _IN_ORDER]
Shears = Positive | Annotated[Sequence[Number], _IN_ORDER]
Factors = Annotated[Sequence[Factor], _IN_ORDER, _TWO]
Jitter = Factor | Annotated[Sequence[Factor], _IN_ORDER]
HueJitter = Annotated[float, between(0, 0.5)] | Annotated[Sequence[Hue], _IN_ORDER]
BitRange = Bits | Annotated[Sequence[Bits], _IN_ORDER]
ByteRange = Annotated[tuple[Byte, ...], _IN_ORDER, _TWO]
Thresholds = Annotated[float, between(0, 255)] | Annotated[Sequence[Annotated[float, between(0, 255)]], _IN_ORDER]


def several(name: str, value: Any, *lengths: int) -> tuple[Any, ...]:
    """A sequence of one of these lengths. A single number is repeated to the first."""
    if not isinstance(value, (list, tuple)):
        return (value,) * lengths[0]
    if len(value) not in lengths:
        raise TypeError(f"'{name}' must hold {' or '.join(map(str, lengths))} numbers, but got {value}")
    return tuple(value)


def pair(name: str, value: Any) -> tuple[Any, Any]:
    first, second = several(name, value, 2)
    return first, second


def colour(fill_value: Any) -> tuple[int, ...]:
    return several("fill_value", fill_value, 3)


def interval(name: str, value: Any, middle: float = 0, least: float = -LARGEST) -> tuple[float, float]:
    """(low, high). A single number is the distance of both from `middle`."""
    return pair(name, value) if isinstance(value, (list, tuple)) else (max(middle - value, least), middle + value)
