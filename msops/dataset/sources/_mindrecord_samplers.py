"""MindRecord had samplers of its own, which chose differently from the public ones of the same names."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from ...core.random.engines import Minimal
from .. import config, samplers
from ..samplers import BuiltinSampler, Labels, Orders
from .base import Shuffle


class RunOfRows(samplers.DistributedSampler):
    """A shard is a run of rows, not every n-th."""

    def _positions(self, size: int) -> range:
        count = len(super()._positions(size))
        start = self.shard_id * count
        if self.offset != -1:
            start = sum(
                len(range((shard - self.offset) % self.num_shards, size, self.num_shards))
                for shard in range(self.shard_id)
            )
        return range(start, start + count)

    def _choose(self, size: int, labels: Labels) -> Orders:
        for seed in itertools.count(self.seed + 1):
            order = Minimal(seed).shuffle(list(range(size))) if self.shuffle else range(size)
            yield [order[position % size] for position in self._positions(size)]


class WrappingSequence(samplers.SequentialSampler):
    """After the last row comes the first."""

    def _choose(self, size: int, labels: Labels) -> Orders:
        return itertools.repeat([(row + (self.start_index or 0)) % size for row in range(size)])


class WrappingSubset(samplers.SubsetSampler):
    """An index out of range wraps around."""

    def _choose(self, size: int, labels: Labels) -> Orders:
        rows = [index % size for index in self.indices]
        return itertools.repeat(Minimal(config.draw_seed() + 1).shuffle(rows) if self.shuffle else rows)


class RandomDraws(samplers.RandomSampler):
    """With replacement, it may draw more rows than there are."""

    def _limited(self, count: int) -> int:
        return (self.num_samples or count) if self.replacement else super()._limited(count)

    def _choose(self, size: int, labels: Labels) -> Orders:
        if self.replacement:  # MindSpore's draws followed no seed
            yield from super()._choose(size, labels)
        order = list(range(size))
        for seed in self.seeds():
            yield Minimal(seed).shuffle(order if self.reshuffle_each_epoch else list(range(size)))

    def seeds(self) -> Iterator[int]:
        """The seed of each pass."""
        first = config.draw_seed() if self.seed is None else self.seed
        return itertools.count(first + 1) if self.reshuffle_each_epoch else itertools.repeat(first)


class ChosenOnce(BuiltinSampler):
    """Its child chooses the rows of the first pass. Each later pass only takes those through the child's shuffles."""

    def __init__(self, child: BuiltinSampler, shuffles: list[RandomDraws]) -> None:
        self.child_sampler, self.shuffles = child, shuffles

    def _count(self, size: int, labels: Labels) -> int:
        return size

    def orders(self, size: int, labels: Labels) -> Orders:
        order = list(next(self.child_sampler.orders(size, labels)))  # type: ignore[union-attr]
        # A split has fixed the source's own shuffle, which lies deepest. Within a part it may move on after all.
        streams = [one.seeds() if one.child_sampler else itertools.count(next(one.seeds())) for one in self.shuffles]
        later_seeds = [itertools.islice(seeds, 1, None) for seeds in streams]
        while True:
            yield list(order)
            for seeds in later_seeds:
                Minimal(next(seeds)).shuffle(order)


class ByFile(BuiltinSampler):
    """Shuffles the files, or the rows inside each. Padding stays at the end."""

    def __init__(self, starts: Sequence[int], level: Any, seed: int) -> None:
        self.starts, self.level, self.seed = starts, level, seed

    def _choose(self, size: int, labels: Labels) -> Orders:
        for seed in itertools.count(self.seed + 1):
            files = [list(range(*pair)) for pair in itertools.pairwise(self.starts)]
            if self.level is Shuffle.FILES:
                Minimal(seed).shuffle(files)
            else:
                files = [Minimal(seed).shuffle(rows) for rows in files]
            yield [*itertools.chain(*files), *range(self.starts[-1], size)]


_STAND_INS: dict[type, type] = {
    samplers.DistributedSampler: RunOfRows,
    samplers.SequentialSampler: WrappingSequence,
    samplers.SubsetSampler: WrappingSubset,
    samplers.SubsetRandomSampler: WrappingSubset,
    samplers.RandomSampler: RandomDraws,
}


def adapted(sampler: BuiltinSampler, is_part: bool) -> BuiltinSampler:
    """A copy of the sampler and its children, each of the class that stands in for its own."""
    chain: list[Any] = []  # the last child first
    link: BuiltinSampler | None = sampler
    while link:
        copy: Any = object.__new__(_STAND_INS.get(type(link), type(link)))
        vars(copy).update(vars(link), shuffle=link.shuffle)
        if chain:
            chain[0].child_sampler = copy
        chain, link = [copy, *chain], link.child_sampler
    shuffles = [one for one in chain if isinstance(one, RandomDraws) and not one.replacement]
    is_plain = all(one in shuffles or isinstance(one, (WrappingSequence, WrappingSubset)) for one in chain)
    may_move = is_part or all(one.reshuffle_each_epoch for one in shuffles)
    return ChosenOnce(chain[-1], shuffles) if shuffles and is_plain and may_move else chain[-1]
