"""What a check tried, so that a pass says how much it is worth."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from .cases import Case

__all__ = ["Report"]

TRAITS = ("empty", "long", "deep", "strided", "large", "huge", "tiny", "limit", "nan", "inf")


def traits_of(x: np.ndarray) -> list[str]:
    """The ways in which an array is unusual."""
    found = [not x.size, max(x.shape, default=0) > 8, x.ndim > 3, not x.flags.c_contiguous]
    if x.dtype.kind in "iufc" and x.size:
        info: Any = np.finfo(x.dtype) if x.dtype.kind in "fc" else np.iinfo(x.dtype)
        sizes = np.abs(x.astype(np.result_type(x, float)))
        least, most = sizes[sizes > 0].min(initial=1), sizes[sizes < np.inf].max(initial=0)
        found += [most > 10, most > 1e9, least < 1e-3, most >= float(info.max) / 2]
        found += [np.isnan(x).any(), np.isinf(x).any()]
    return [trait for trait, holds in zip(TRAITS, found) if holds]


class Report:
    """Counts of the calls that were tried: in all, by `dtypes`, by unusual `traits`, and by what was `checked`.

    `ranges` has the least and the greatest finite value of each dtype. Print it for a summary.
    """

    def __init__(self, name: str) -> None:
        self.name, self.calls = name, 0
        self.dtypes: Counter[str] = Counter()
        self.traits: Counter[str] = Counter()
        self.checked: Counter[str] = Counter()
        self.ranges: dict[str, tuple[float, float]] = {}
        self.highest_rank = self.longest_side = 0

    def add(self, case: Case) -> None:
        """Count a call."""
        self.calls += 1
        self.dtypes.update({x.dtype.name for x in case.arrays})
        self.traits.update({trait for x in case.arrays for trait in traits_of(x)})
        for x in case.arrays:
            self.highest_rank, self.longest_side = max(self.highest_rank, x.ndim), max([self.longest_side, *x.shape])
            if x.dtype.kind in "iuf" and (finite := x[np.isfinite(x)]).size:
                ends = (*self.ranges.get(x.dtype.name, ()), float(finite.min()), float(finite.max()))
                self.ranges[x.dtype.name] = min(ends), max(ends)

    def __repr__(self) -> str:
        lines = [f"{self.name}: {self.calls} calls, of rank up to {self.highest_rank}, sides up to {self.longest_side}"]
        for dtype, count in sorted(self.dtypes.items()):
            ends = ", from {:.3g} to {:.3g}".format(*self.ranges[dtype]) if dtype in self.ranges else ""
            lines.append(f"{dtype}: {count}{ends}")
        lines.append("unusual: " + ", ".join(f"{trait} {self.traits[trait]}" for trait in TRAITS))
        lines.append("checked: " + ", ".join(f"{what} {count}" for what, count in self.checked.items()))
        return "\n  ".join(lines)
