"""Samplers choose which rows of a source are read, and in what order. One can choose among the choices of a child."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Any

import numpy as np

from ..core.checks import Must, checked, describe
from ..core.random.engines import Twister
from . import config
from .recorded import Recorded

__all__ = [
    "BuiltinSampler",
    "DistributedSampler",
    "IterSampler",
    "PKSampler",
    "RandomSampler",
    "Sampler",
    "SequentialSampler",
    "SubsetRandomSampler",
    "SubsetSampler",
    "WeightedRandomSampler",
]

SampleCount = Annotated[int, Must("0 (for all) or more, within int64", lambda n: 0 <= n < 2**63)]
Orders = Iterator[Sequence[int]]
Labels = Callable[[str], Sequence[Any]]  # gives a column's value in every row


class BuiltinSampler(Recorded):
    """A subclass defines `_choose`, which gives the positions to read in each pass, and may define `_count`."""

    child_sampler: BuiltinSampler | None = None
    num_samples: int | None = None
    shuffle = False

    @checked
    def __init__(self, num_samples: SampleCount | None = None) -> None:
        self.num_samples = num_samples

    def _choose(self, size: int, labels: Labels) -> Orders:
        raise NotImplementedError

    def _count(self, size: int, labels: Labels) -> int:
        return len(next(self._choose(size, labels)))

    def _limited(self, count: int) -> int:
        return min(count, self.num_samples or count)

    def count(self, size: int, labels: Labels) -> int:
        """The rows in one pass over a source of `size` rows."""
        offered = self.child_sampler.count(size, labels) if self.child_sampler else size
        return self._limited(self._count(offered, labels))

    def orders(self, size: int, labels: Labels) -> Orders:
        """The rows to read in each pass, without end."""
        if self.child_sampler is None:
            for chosen in self._choose(size, labels):
                yield chosen[: self.num_samples or None]
            return
        offers = self.child_sampler.orders(size, labels)
        offered = next(offers)

        def labels_on_offer(column: str) -> list[Any]:
            every = labels(column)
            return [every[row] for row in offered]

        for chosen in self._choose(len(offered), labels_on_offer):
            yield [offered[position] for position in chosen[: self.num_samples or None]]
            offered = next(offers)

    def add_child(self, sampler: BuiltinSampler | None) -> None:
        """Choose from what another sampler has chosen."""
        if not isinstance(sampler, BuiltinSampler | None):
            raise TypeError(f"the child of a sampler must be a sampler, but got {describe(sampler)}")
        self.child_sampler = sampler

    def get_child(self) -> BuiltinSampler | None:
        """The sampler of `add_child`, or None."""
        return self.child_sampler

    def is_shuffled(self) -> bool:
        """Whether its order, or its child's, is random."""
        return self.shuffle or bool(self.child_sampler and self.child_sampler.is_shuffled())

    def is_sharded(self) -> bool:
        """Whether it gives only one device's share of the rows."""
        return bool(self.child_sampler and self.child_sampler.is_sharded())

    def get_num_samples(self) -> int | None:
        """The most rows that it gives, or None if it has no limit."""
        limits = self.num_samples, self.child_sampler.get_num_samples() if self.child_sampler else None
        return min((limit for limit in limits if limit is not None), default=None)

    def __bool__(self) -> bool:
        return True  # even if a subclass has a length of 0


class SequentialSampler(BuiltinSampler):
    """The rows from `start_index` on."""

    @checked
    def __init__(self, start_index: int | None = None, num_samples: SampleCount | None = None) -> None:
        self.start_index, self.num_samples = start_index, num_samples

    def _choose(self, size: int, labels: Labels) -> Orders:
        start = self.start_index or 0
        if not 0 <= start < max(size, 1):
            raise RuntimeError(f"'start_index' must be from 0 to {size - 1}, the last row, but got {start}")
        return itertools.repeat(range(start, size))


class RandomSampler(BuiltinSampler):
    """The rows in a new order each pass, or with `replacement` as many independent draws."""

    shuffle = True
    reshuffle_each_epoch = True
    seed: int | None = None  # the parts of a split share one

    @checked
    def __init__(self, replacement: bool = False, num_samples: SampleCount | None = None) -> None:
        self.replacement, self.num_samples = replacement, num_samples

    def _count(self, size: int, labels: Labels) -> int:
        return size

    def _choose(self, size: int, labels: Labels) -> Orders:
        order = list(range(size))
        for seed in itertools.count(config.draw_seed() if self.seed is None else self.seed):
            twister = Twister(seed)
            if self.replacement:
                order = [twister.below(size) for _ in range(self._limited(size))]
            else:
                twister.shuffle(order)
            if not self.reshuffle_each_epoch:
                yield from itertools.repeat(order)
            yield order


class DistributedSampler(BuiltinSampler):
    """Every `num_shards`-th row. The first rows come again to make shards equal, unless there is an `offset`."""

    @checked
    def __init__(
        self,
        num_shards: int,
        shard_id: int,
        shuffle: bool = True,
        num_samples: SampleCount | None = None,
        offset: int = -1,
    ) -> None:
        self.num_shards, self.shard_id, self.shuffle = num_shards, shard_id, shuffle
        self.num_samples, self.offset = num_samples, offset
        self.seed = 0  # not the global seed: every rank must shuffle alike

    def _positions(self, size: int) -> range:
        if not 0 <= self.shard_id < self.num_shards or self.offset > self.num_shards:
            raise RuntimeError(
                "DistributedSampler needs 0 <= shard_id < num_shards and offset <= num_shards, "
                f"but got shard_id {self.shard_id}, num_shards {self.num_shards} and offset {self.offset}"
            )
        if self.offset == -1:
            return range(self.shard_id, size + -size % self.num_shards, self.num_shards)
        return range((self.shard_id - self.offset) % self.num_shards, size, self.num_shards)

    def _count(self, size: int, labels: Labels) -> int:
        return len(self._positions(size))

    def _choose(self, size: int, labels: Labels) -> Orders:
        order = list(range(size))
        for seed in itertools.count(self.seed + 1):
            if self.shuffle:
                Twister(seed).shuffle(order)
            yield [order[position % size] for position in self._positions(size)]

    def is_sharded(self) -> bool:
        return self.num_shards > 1 or super().is_sharded()

    def set_offset(self, offset: int) -> DistributedSampler:
        self.offset = offset
        return self


class SubsetSampler(BuiltinSampler):
    """The rows that `indices` names."""

    def __init__(self, indices: Iterable[int] | int, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        listed = indices if isinstance(indices, Iterable) else [indices]
        self.indices = _as_indices(itertools.islice(listed, num_samples or None))

    def _choose(self, size: int, labels: Labels) -> Orders:
        return itertools.repeat(within(self.indices, size))

    def get_num_samples(self) -> int:
        return min(len(self.indices), super().get_num_samples() or len(self.indices))


class SubsetRandomSampler(SubsetSampler):
    """The rows that `indices` names, in a new order each pass."""

    shuffle = True

    def _choose(self, size: int, labels: Labels) -> Orders:
        order = list(within(self.indices, size))
        while True:
            yield Twister(config.draw_seed()).shuffle(order)


class WeightedRandomSampler(BuiltinSampler):
    """Draws row i with a probability in proportion to `weights[i]`."""

    shuffle = True

    @checked
    def __init__(
        self, weights: Sequence[float] | float, num_samples: SampleCount | None = None, replacement: bool = True
    ) -> None:
        self.weights = list(weights) if isinstance(weights, Sequence) else [weights]
        self.num_samples, self.replacement = num_samples, replacement

    def _choose(self, size: int, labels: Labels) -> Orders:
        weights, count = np.array(self.weights, float), self._limited(size)
        if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
            raise RuntimeError(f"'weights' must be 0 or more, and not all 0, but got {describe(self.weights)}")
        if len(weights) > size:
            raise RuntimeError(f"there are {len(weights)} weights for {size} rows")
        if not self.replacement and len(weights) < count:
            raise RuntimeError(f"without replacement, {count} samples need as many weights, but got {len(weights)}")
        while True:  # each pass starts from the seed again
            twister = Twister(config.draw_seed())
            if self.replacement:
                bounds = np.cumsum(weights / weights.sum())[:-1]
                yield np.searchsorted(bounds, twister.doubles(count)).tolist()
            else:  # a race, in which a heavier row tends to finish sooner
                with np.errstate(divide="ignore"):
                    times = -np.log1p(-twister.doubles(len(weights))) / weights
                yield np.argsort(times, kind="stable")[:count].tolist()


class PKSampler(BuiltinSampler):
    """`num_val` draws from each class."""

    @checked
    def __init__(
        self,
        num_val: int,
        num_class: int | None = None,
        shuffle: bool = False,
        class_column: str = "label",
        num_samples: SampleCount | None = None,
    ) -> None:
        if num_class is not None:
            raise NotImplementedError("PKSampler always takes every class, so 'num_class' must be None")
        self.num_val, self.shuffle, self.class_column, self.num_samples = num_val, shuffle, class_column, num_samples

    def classes(self, labels: Labels) -> list[list[int]]:
        """The rows of each class."""
        if self.num_val <= 0:
            raise RuntimeError(f"For 'PKSampler', 'num_val' must be above 0, but got {self.num_val}")
        rows: dict[Any, list[int]] = {}
        for row, label in enumerate(labels(self.class_column)):
            for one in label if isinstance(label, list) else [label]:  # an image of a manifest may have several
                rows.setdefault(one, []).append(row)
        return [rows[label] for label in sorted(rows)]

    def _choose(self, size: int, labels: Labels) -> Orders:
        first_seed, classes = config.draw_seed(), self.classes(labels)
        twister = Twister(first_seed)
        if self.shuffle:
            twister.shuffle(classes)
        for seed in itertools.count(first_seed + 1):
            yield [rows[twister.below(len(rows))] for rows in classes for _ in range(self.num_val)]
            twister = Twister(seed)


class Sampler(BuiltinSampler):
    """The base of a user's sampler. It defines `__iter__`, which may read `dataset_size` and `num_samples`."""

    dataset_size = 0

    def __iter__(self) -> Iterator[int]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__")

    def reset(self) -> None:
        """Called after each pass."""

    def _choose(self, size: int, labels: Labels) -> Orders:
        sampler = copy.copy(self)  # each iterator starts from the state that the user left
        sampler.dataset_size, sampler.num_samples = size, self._limited(size)
        while True:
            chosen = list(itertools.islice(sampler, sampler.num_samples))
            for index in chosen:  # a GeneratorDataset's source may be given a list of indices at a time
                if np.asarray(index).dtype.kind not in "iu":
                    raise RuntimeError(f"a sampler must yield ints, but yielded {describe(index)}")
            yield chosen
            sampler.reset()

    def get_num_samples(self) -> int | None:
        return None if self.num_samples is None else len(list(itertools.islice(self, self.num_samples)))


class IterSampler(Sampler):
    """Makes a sampler of any iterable of indices."""

    def __init__(self, sampler: Iterable[int], num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.sampler = list(itertools.islice(sampler, num_samples)) if isinstance(sampler, Iterator) else sampler

    def __iter__(self) -> Iterator[int]:
        return iter(self.sampler)


def _as_indices(items: Iterable[Any]) -> list[int]:
    indices = list(items)
    for index in indices:
        if not isinstance(index, (int, np.integer)):
            raise TypeError(f"a sampler's indices must be ints, but one is {describe(index)}")
    return indices


def within(indices: Sequence[int], size: int) -> Sequence[int]:
    for index in indices:
        if not 0 <= index < size:
            raise RuntimeError(f"the sampler asks for row {index}, but the rows are 0 to {size - 1}")
    return indices


def select_sampler(
    num_samples: int | None, input_sampler: Any, shuffle: bool | None, num_shards: int | None, shard_id: int | None
) -> BuiltinSampler:
    """The sampler that a source's arguments describe."""
    if input_sampler is not None:
        if shuffle is not None or num_shards is not None:
            raise RuntimeError("a sampler decides order and shards itself, so leave out 'shuffle' and 'num_shards'")
        if isinstance(input_sampler, BuiltinSampler):
            if num_samples is not None:
                raise ValueError("give 'num_samples' to the sampler, not beside it")
            return input_sampler
        if isinstance(input_sampler, (list, np.ndarray, int)) and not isinstance(input_sampler, bool):
            return SubsetSampler(input_sampler, num_samples)
        is_iterable = isinstance(input_sampler, Iterable) or hasattr(type(input_sampler), "__getitem__")
        if is_iterable and not isinstance(input_sampler, str):
            return IterSampler(input_sampler, num_samples)
        raise TypeError(f"'sampler' must be a sampler or an iterable of indices, but got {describe(input_sampler)}")
    if num_shards is not None:
        return DistributedSampler(num_shards, shard_id or 0, shuffle is not False, num_samples)
    if shuffle is False:
        return SequentialSampler(num_samples=num_samples)
    return RandomSampler(bool(num_samples), num_samples)  # MindSpore drew a limited sample with replacement
