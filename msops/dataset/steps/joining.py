"""Steps that make one data set of several."""

import copy
import itertools
from collections.abc import Iterator, Sequence

from ...core.checks import checked
from ..base import Dataset
from ..kinds import UnionBaseDataset
from ..rows import Row, is_text, unique
from ..samplers import DistributedSampler
from ..sources.base import MappableDataset
from .batching import BatchDataset

__all__ = ["ConcatDataset", "ZipDataset"]


class ZipDataset(UnionBaseDataset):
    """Columns side by side, until the shortest data set ends."""

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        super().__init__(datasets)

    def get_col_names(self) -> list[str]:
        return unique([name for child in self.children for name in child.get_col_names()])

    def rows(self) -> Iterator[Row]:
        return (sum(parts, ()) for parts in zip(*map(self.rows_of_child, range(len(self.children)))))

    def count(self) -> int:
        return min(child.get_dataset_size() for child in self.children)


class ConcatDataset(UnionBaseDataset):
    """One data set after another. Their columns must agree in name, type and rank."""

    _whole: list[Dataset] | None = None  # once it is sharded, the data sets that it was given

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        unchecked = (child for child in datasets if not _is_plain_concat(child))
        if not datasets or any(child.knows_size() and not child.get_dataset_size() for child in unchecked):
            raise ValueError("cannot concatenate a data set that has no rows")
        # `whole += part` in a loop makes one node with many children, and not a deep tree.
        groups = [child.children if _is_plain_concat(child) else [child] for child in datasets]
        super().__init__(list(itertools.chain(*groups)))
        self.arguments, self._group_sizes = ((self.children,), {}), list(map(len, groups))

    def get_col_names(self) -> list[str]:
        names, *others = (child.get_col_names() for child in self.children)
        for other in others:
            if other != names:
                raise RuntimeError(f"cannot concatenate the columns {names} and {other}; project or rename them")
        return names

    def rows(self) -> Iterator[Row]:
        expected = None
        for child in self.children:
            rows = child.rows()
            for first in itertools.islice(rows, 1):
                kinds = [f"{'string' if is_text(column) else column.dtype} of rank {column.ndim}" for column in first]
                expected = expected or kinds
                if kinds != expected:
                    raise RuntimeError(f"cannot concatenate columns of {expected} and of {kinds}")
                yield first
            yield from rows

    def count(self) -> int:
        return sum(child.get_dataset_size() for child in self.children)

    def num_classes(self) -> int | None:
        return max(child.num_classes() or 0 for child in self.children) or None

    @checked
    def use_sampler(self, sampler: DistributedSampler) -> None:
        """Keep one shard of the whole, in order. With a PaddedDataset at the end, the shards can be made equal."""
        if sampler.is_shuffled() or sampler.get_num_samples() is not None or sampler.num_shards <= 0:
            raise ValueError("a concatenation needs a sampler with shuffle=False, num_shards > 0 and no num_samples")
        if self._whole is None:
            children = iter(self.children)
            groups = (list(itertools.islice(children, size)) for size in self._group_sizes)
            self._whole = [group[0] if len(group) == 1 else ConcatDataset(group) for group in groups]
        shards: list[Dataset] = []
        before = 0
        for child in self._whole:
            if isinstance(child, BatchDataset):
                raise TypeError("shard a concatenation before batching its parts")
            if isinstance(child, MappableDataset) and child.sampler.get_num_samples() is not None:
                raise ValueError("a part of a sharded concatenation cannot have 'num_samples'")
            if isinstance(child, MappableDataset) and child.knows_size():
                shard = copy.copy(child)
                shard.use_sampler(copy.copy(sampler).set_offset(before % sampler.num_shards))
                shards.append(shard)
            else:
                shards.append(_Strided(child, (sampler.shard_id - before) % sampler.num_shards, sampler.num_shards))
            before += child.get_dataset_size()
        self.children, self.dataset_size = shards, None


def _is_plain_concat(dataset: Dataset) -> bool:
    return isinstance(dataset, ConcatDataset) and dataset._whole is None and len(dataset.children) > 1


class _Strided(Dataset):
    def __init__(self, input_dataset: Dataset, first: int, step: int) -> None:
        super().__init__(input_dataset)
        self.first, self.step = first, step

    def rows(self) -> Iterator[Row]:
        return itertools.islice(super().rows(), self.first, None, self.step)

    def count(self) -> int:
        return len(range(self.first, self.children[0].get_dataset_size(), self.step))
