"""MindRecord had samplers of its own, which chose differently from the public ones of the same names."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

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
        rows, random = [index % size for index in self.indices], np.random.default_rng(config.draw_seed())
        while True:
            yield random.permutation(rows).tolist() if self.shuffle else rows


class RandomDraws(samplers.RandomSampler):
    """With replacement, it may draw more rows than there are."""

    def _limited(self, count: int) -> int:
        return (self.num_samples or count) if self.replacement else super()._limited(count)

    def _choose(self, size: int, labels: Labels) -> Orders:
        if self.replacement:
            yield from super()._choose(size, labels)
        order, first = list(range(size)), config.draw_seed() if self.seed is None else self.seed
        if not self.reshuffle_each_epoch:
            yield from itertools.repeat(Minimal(first).shuffle(order))
        for seed in itertools.count(first + 1):
            yield Minimal(seed).shuffle(order)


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


def adapted(sampler: BuiltinSampler) -> BuiltinSampler:
    """A copy of the sampler and its children, each of the class that stands in for its own."""
    copy: Any = object.__new__(_STAND_INS.get(type(sampler), type(sampler)))
    vars(copy).update(vars(sampler), shuffle=sampler.shuffle)
    copy.child_sampler = sampler.child_sampler and adapted(sampler.child_sampler)
    return copy
