"""Time and memory, by operator and by cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from ..core.primitive import Primitive
from ..core.state import observing
from ..core.tensor import tensors_in
from .places import here
from .text import table
from .watching import Gradients, Watcher, array_of

__all__ = ["profile"]

SMALLEST_SHARE = 0.01  # of the time; a cell that took less is left out of the printed table


@contextmanager
def profile() -> Iterator[Profile]:
    """`with profile() as costs:` measures each operator and each gradient rule in the block."""
    costs = Profile()
    with observing(costs):
        yield costs


class Cost:
    """Times are in seconds. Memory is the bytes of results and gradients, without views of what was there already."""

    def __init__(self) -> None:
        self.calls = self.allocated = self.largest = 0
        self.forward = self.backward = 0.0

    @property
    def seconds(self) -> float:
        return self.forward + self.backward

    def add(self, other: Cost) -> None:
        self.calls += other.calls
        self.forward += other.forward
        self.backward += other.backward
        self.allocated += other.allocated
        self.largest = max(self.largest, other.largest)

    def add_memory(self, results: Iterable[np.ndarray], given: list[np.ndarray]) -> None:
        for array in results:
            if not any(np.may_share_memory(array, other) for other in given):
                self.allocated += array.nbytes
                self.largest = max(self.largest, array.nbytes)


class Account(NamedTuple):
    cost: Cost
    is_backward: bool  # a hook or a `bprop` made the call


class Profile(Watcher):
    """`operators` and `cells` give a Cost for each name. A cell's includes the cells that it calls."""

    def __init__(self) -> None:
        super().__init__()
        self._costs: dict[tuple[str, tuple[str, ...]], Cost] = defaultdict(Cost)

    def note(self, primitive: Primitive, inputs: tuple[Any, ...]) -> Account:
        place = here()
        return Account(self._costs[primitive.name, place.names], place.is_backward)

    def forward(self, note: Account, primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        start = perf_counter()
        output = proceed()
        if note.is_backward:
            note.cost.backward += perf_counter() - start
        else:
            note.cost.forward += perf_counter() - start
        note.cost.calls += 1
        note.cost.add_memory([x.array for x in tensors_in(output)], [x.array for x in tensors_in(inputs)])
        return output

    def backward(self, note: Account, arrived: list[Any], proceed: Callable[[], Gradients]) -> Gradients:
        start = perf_counter()
        gradients = proceed()
        note.cost.backward += perf_counter() - start
        given = [array_of(gradient) for gradient in arrived if gradient is not None]
        note.cost.add_memory([array_of(gradient) for _, gradient in gradients], given)
        return gradients

    @property
    def operators(self) -> dict[str, Cost]:
        """The slowest first."""
        totals: dict[str, Cost] = defaultdict(Cost)
        for (name, _), cost in self._costs.items():
            totals[name].add(cost)
        return dict(sorted(totals.items(), key=lambda entry: -entry[1].seconds))

    @property
    def cells(self) -> dict[str, Cost]:
        """By path, in the order of their first calls."""
        totals: dict[str, Cost] = defaultdict(Cost)
        for (_, names), cost in self._costs.items():
            for depth in range(len(names)):
                totals[".".join(names[: depth + 1])].add(cost)
        return dict(totals)

    def __repr__(self) -> str:
        operators = self.operators
        if not operators:
            return "No operator ran in the profiled thread."
        total = sum(cost.seconds for cost in operators.values())
        cells = {path: cost for path, cost in self.cells.items() if cost.seconds >= SMALLEST_SHARE * total}
        parts = [f"{sum(cost.calls for cost in operators.values()):,} operator calls took {total:.3f} s"]
        parts += [_table(title, costs, total) for title, costs in [("operator", operators), ("cell", cells)] if costs]
        return "\n\n".join(parts)


def _table(title: str, costs: dict[str, Cost], total: float) -> str:
    header = [title, "share", "calls", "forward ms", "backward ms", "allocated MB", "largest MB"]
    rows = []
    for name, cost in costs.items():
        figures = cost.forward * 1e3, cost.backward * 1e3, cost.allocated / 1e6, cost.largest / 1e6
        rows.append([name, f"{cost.seconds / (total or 1):.1%}", f"{cost.calls:,}", *(f"{x:,.2f}" for x in figures)])
    return table(header, rows, to_the_right=range(1, len(header)))
