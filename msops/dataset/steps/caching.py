"""The step that `map(cache=...)` adds: what lies below it makes each row once."""

from __future__ import annotations

import copy
import itertools
import threading
from collections.abc import Iterator

from ...core.checks import checked
from ...core.random.engines import Twister
from .. import config
from ..base import Dataset
from ..kinds import UnionBaseDataset
from ..rows import Row
from ..running import Run
from ..samplers import within
from ..sources.base import MappableDataset, StreamedDataset
from ..sources.cache import DatasetCache
from .mapping import MapDataset
from .selection import ProjectDataset, RenameDataset, RowForRow

__all__ = ["CachedDataset"]


def _source(node: Dataset) -> Dataset:
    """The first node, from this one down, that does more than change columns."""
    while isinstance(node, (MapDataset, ProjectDataset, RenameDataset)):
        node = node.children[0]
    return node


class _Recording:
    """One pass, which is made only as far as anybody has read it."""

    def __init__(self, cache: DatasetCache) -> None:
        self.cache, self.lock = cache, threading.Lock()
        self.places: list[int] = []
        self.rest: Iterator[Row] | None = None
        self.is_whole = False

    def has(self, number: int, maker: Dataset) -> bool:
        with self.lock:
            while number >= len(self.places) and not self.is_whole:
                rest, self.rest = self.rest, None
                if rest is None:  # after a failure too, since a new pass may come in another order
                    rest, self.places = maker.one_pass(), []
                if (row := next(rest, None)) is None:
                    self.is_whole = True
                else:
                    self.places.append(self.cache.put(row))
                self.rest = rest
            return number < len(self.places)


class CachedDataset(RowForRow, UnionBaseDataset):
    """Rows are kept by their number in the source, whose sampler goes on choosing them anew in each pass.

    Where rows have no such number, as after `batch` or from a generator, the first pass is kept as a whole.
    """

    _is_fixed = False
    _maker: Dataset

    @checked
    def __init__(self, input_dataset: Dataset, cache: DatasetCache) -> None:
        if isinstance(_source(input_dataset), StreamedDataset):
            input_dataset = node = copy.deepcopy(input_dataset)
            while node.children:
                node.dataset_size, node = None, node.children[0]
            node.dataset_size, node.cache = None, cache  # which numbers its rows
        super().__init__(input_dataset, cache=cache)
        self._places: dict[int, int] = {}  # the iterators' copies share both
        self._recording = _Recording(cache)

    def opened(self, run: Run) -> CachedDataset:
        node = super().opened(run)
        node._maker = self.children[0]
        return node

    def start(self) -> None:
        source = _source(self.children[0])
        self._numbered = source if isinstance(source, MappableDataset) and source.knows_size() else None
        if self._numbered is not None:
            self._orders = self._numbered.orders
        self._twister = Twister(config.draw_seed())

    def fix_order(self, seed: int) -> None:
        self._is_fixed = True

    def rows(self) -> Iterator[Row]:
        return self._replayed() if self._numbered is None else self._by_number(self._numbered)

    def _by_number(self, source: MappableDataset) -> Iterator[Row]:
        order = within(next(self._orders), len(source.entries))
        missing = dict.fromkeys(number for number in order if number not in self._places)
        source.orders = iter([list(missing)])
        made = self.children[0].rows()
        for number in self.run.watched(order):
            if number in missing:
                del missing[number]
                self._places.setdefault(number, self.cache.put(next(made)))
            yield self.cache.get(self._places[number])

    def _replayed(self) -> Iterator[Row]:
        recording = self._recording
        if recording.is_whole and self.is_shuffled() and not self._is_fixed:
            places = list(recording.places)
            self._twister.shuffle(places)
            return map(self.cache.get, self.run.watched(places))
        numbers = itertools.takewhile(lambda number: recording.has(number, self._maker), itertools.count())
        return (self.cache.get(recording.places[number]) for number in self.run.watched(numbers))
