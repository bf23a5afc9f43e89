"""Arrays and tables as short text."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from ..core.tensor.dtype import FROM_NUMPY

FEW = 6  # up to so many values are shown one by one


class Glimpse:
    """What is worth saying about an array. It does not keep the array alive."""

    def __init__(self, array: np.ndarray) -> None:
        self.shape, self.dtype = array.shape, array.dtype
        self.few = array.tolist() if array.size <= FEW else None
        self.nans = self.infinities = 0
        self.range = _range(array)
        if not np.isfinite(self.range).all():
            self.nans, self.infinities = int(np.isnan(array).sum()), int(np.isinf(array).sum())
            self.range = _range(array[np.isfinite(array)])

    @property
    def type(self) -> str:
        return f"{FROM_NUMPY.get(self.dtype, self.dtype)}{list(self.shape)}"

    @property
    def values(self) -> str:
        """The values if they are few, and otherwise their range."""
        if self.few is not None:
            return _listed(self.few)
        is_uniform = len(set(self.range)) == 1 and not self.nans + self.infinities
        span = f"all {_listed(self.range[0])}" if is_uniform else " to ".join(map(_listed, self.range))
        parts = [f"{span} in modulus" if self.dtype.kind == "c" else span]
        counts = [f"{count} {what}" for count, what in [(self.nans, "NaN"), (self.infinities, "infinite")] if count]
        return ", ".join(parts + counts if self.range else counts) or "text"

    def __str__(self) -> str:
        return f"{self.type} {self.values}"


def _range(array: np.ndarray) -> tuple[float, ...]:
    if not array.size or array.dtype.kind not in "biufc":
        return ()
    array = np.abs(array) if array.dtype.kind == "c" else array
    return array.min().item(), array.max().item()


def _listed(values: object) -> str:
    if isinstance(values, list):
        return "[" + ", ".join(map(_listed, values)) + "]"
    return f"{values:.4g}" if isinstance(values, (float, complex)) else str(values)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def table(header: Sequence[str], rows: Sequence[Sequence[str]], to_the_right: Collection[int] = ()) -> str:
    """Aligned columns, without those that are empty."""
    used = [column for column in range(len(header)) if not rows or any(row[column] for row in rows)]
    widths = {column: max(len(row[column]) for row in [header, *rows]) for column in used}

    def line(row: Sequence[str]) -> str:
        cells = [(str.rjust if i in to_the_right else str.ljust)(row[i], width) for i, width in widths.items()]
        return "  ".join(cells).rstrip()

    return "\n".join(map(line, [header, *rows]))
