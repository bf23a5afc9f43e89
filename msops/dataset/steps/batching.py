"""Steps that stack rows."""

from __future__ import annotations

import bisect
import functools
import inspect
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, PositiveInt, checked, describe, requirement
from ..base import Dataset
from ..config import Count
from ..kinds import UnionBaseDataset
from ..rows import Names, Row, failure, from_user, is_text, listed, padded, positions, to_user
from .mapping import Rewiring

__all__ = ["BatchDataset", "BatchInfo", "BucketBatchByLengthDataset"]

PadInfo = dict[str, tuple[Sequence[int | None] | None, Any]]
Boundaries = Annotated[list[PositiveInt], Must("rising, and not empty", lambda b: b and b == sorted(set(b)))]


class BatchInfo:
    """Tells a `batch_size` function or a `per_batch_map` which batch it is making. Both numbers start at 0."""

    def __init__(self, epoch_num: int, batch_num: int) -> None:
        self._epoch_num, self._batch_num = epoch_num, batch_num

    def get_epoch_num(self) -> int:
        return self._epoch_num

    def get_batch_num(self) -> int:
        return self._batch_num


class BatchDataset(UnionBaseDataset):
    """Stacks each `batch_size` rows, after `per_batch_map` or padding by `pad_info`: {name: (shape, value)}."""

    @checked
    def __init__(
        self,
        input_dataset: Dataset,
        batch_size: Count | Callable[[BatchInfo], int],
        drop_remainder: bool = False,
        num_parallel_workers: PositiveInt | None = None,
        per_batch_map: Callable[..., Any] | None = None,
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        column_order: Names | None = None,
        pad_info: dict | None = None,
        python_multiprocessing: bool = False,
        max_rowsize: int = 16,
    ) -> None:
        if per_batch_map is None and (input_columns or output_columns):
            raise ValueError("'input_columns' and 'output_columns' go with 'per_batch_map'")
        if per_batch_map is not None and pad_info is not None:
            raise ValueError("give 'pad_info' or 'per_batch_map', not both")
        if callable(batch_size):
            _require_arguments("batch_size", batch_size, 1)
        if per_batch_map is not None and input_columns:
            _require_arguments("per_batch_map", per_batch_map, len(listed(input_columns)) + 1)
        super().__init__(input_dataset, num_parallel_workers)
        self.batch_size, self.drop_remainder, self.per_batch_map = batch_size, drop_remainder, per_batch_map
        self.input_columns, self.output_columns = listed(input_columns), listed(output_columns)
        self.column_order, self.pad_info = listed(column_order), _checked_padding(pad_info)
        self.python_multiprocessing = python_multiprocessing

    def _rewiring(self) -> Rewiring:
        names = super().get_col_names()
        return Rewiring(names, self.input_columns or names, self.output_columns, self.column_order)

    def get_col_names(self) -> list[str]:
        return self._rewiring().names

    def get_batch_size(self) -> int:
        return -1 if callable(self.batch_size) else self.batch_size

    def count(self) -> int:
        if callable(self.batch_size):
            return super().count()
        full, rest = divmod(self.children[0].get_dataset_size(), self.batch_size)
        return full + bool(rest and not self.drop_remainder)

    def start(self) -> None:
        self._epochs, self._finish = itertools.count(), functools.partial(_batch, self._rewiring(), self.per_batch_map)
        self._crew = self.crew_for(self._finish) if self.python_multiprocessing and self.per_batch_map else None

    def rows(self) -> Iterator[Row]:
        return self._crew.map(self._groups()) if self._crew else map(self._finish, self._groups())

    def _groups(self) -> Iterator[tuple[list[Sequence[np.ndarray]], BatchInfo]]:
        rows, epoch, names = super().rows(), next(self._epochs), super().get_col_names()
        for number, first in enumerate(rows):
            info = BatchInfo(epoch, number)
            size = self._size(info)
            group = [first, *itertools.islice(rows, size - 1)]
            if len(group) < size and self.drop_remainder:
                return
            yield _padded_columns(group, names, self.pad_info), info

    def _size(self, info: BatchInfo) -> int:
        if not callable(self.batch_size):
            return self.batch_size
        try:
            return requirement(Count).enforce("batch_size", self.batch_size(info))
        except Exception as error:
            raise failure("the batch_size function", error) from error


def _batch(wiring: Rewiring, per_batch_map: Callable[..., Any] | None, group: tuple[list[Any], BatchInfo]) -> Row:
    columns, info = group
    given = [columns[column] for column in wiring.inputs]
    if per_batch_map is None:
        return tuple(map(_stacked, wiring.names, wiring.merge(columns, given)))
    try:
        results = per_batch_map(*(list(map(to_user, column)) for column in given), info)
        if not isinstance(results, (tuple, list)):
            raise TypeError(f"it must return a tuple with a list for each column, but got {describe(results)}")
        merged = wiring.merge(columns, [list(map(from_user, column)) for column in results])
    except Exception as error:
        raise failure("per_batch_map", error) from error
    return tuple(map(_stacked, wiring.names, merged))


class BucketBatchByLengthDataset(UnionBaseDataset):
    """Sorts rows into buckets by length, and gives a bucket as a padded batch whenever it is full."""

    @checked
    def __init__(
        self,
        input_dataset: Dataset,
        column_names: Names,
        bucket_boundaries: Boundaries,
        bucket_batch_sizes: list[PositiveInt],
        element_length_function: Callable[..., int] | None,
        pad_info: dict | None,
        pad_to_bucket_boundary: bool,
        drop_remainder: bool,
    ) -> None:
        if element_length_function is None and len(listed(column_names)) != 1:
            raise ValueError("without 'element_length_function', 'column_names' must name one column")
        if len(bucket_batch_sizes) != len(bucket_boundaries) + 1:
            raise ValueError("'bucket_batch_sizes' must have one item more than 'bucket_boundaries'")
        super().__init__(input_dataset)
        self.column_names, self.element_length_function = listed(column_names), element_length_function
        self.bucket_boundaries, self.bucket_batch_sizes = bucket_boundaries, bucket_batch_sizes
        self.pad_info, self.pad_to_bucket_boundary = _checked_padding(pad_info) or {}, pad_to_bucket_boundary
        self.drop_remainder = drop_remainder

    def rows(self) -> Iterator[Row]:
        measured = positions(self.column_names, self.get_col_names())
        buckets: list[list[Row]] = [[] for _ in self.bucket_batch_sizes]
        for row in super().rows():
            bucket = bisect.bisect_right(self.bucket_boundaries, self._length([row[column] for column in measured]))
            buckets[bucket].append(row)
            if len(buckets[bucket]) == self.bucket_batch_sizes[bucket]:
                yield self._batch(bucket, buckets[bucket])
                buckets[bucket] = []
        if not self.drop_remainder:
            yield from (self._batch(bucket, group) for bucket, group in enumerate(buckets) if group)

    def _length(self, columns: list[np.ndarray]) -> int:
        try:
            return int((self.element_length_function or len)(*map(to_user, columns)))
        except Exception as error:
            raise failure("measuring a row's length", error) from error

    def _batch(self, bucket: int, group: list[Row]) -> Row:
        pad_info, names = dict(self.pad_info), self.get_col_names()
        for name, (shape, value) in self.pad_info.items():
            if self.pad_to_bucket_boundary and shape and None in shape:
                if bucket == len(self.bucket_boundaries):
                    raise RuntimeError(f"a row is beyond the last boundary, {self.bucket_boundaries[-1]}, to pad to")
                longest = self.bucket_boundaries[bucket] - 1
                pad_info[name] = [longest if length is None else length for length in shape], value
        return tuple(map(_stacked, names, _padded_columns(group, names, pad_info)))


def _require_arguments(name: str, function: Callable[..., Any], count: int) -> None:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        raise ValueError(f"'{name}' must take {count} arguments, of which the last is a BatchInfo") from None


def _checked_padding(pad_info: PadInfo | None) -> PadInfo | None:
    for name, entry in (pad_info or {}).items():
        if not isinstance(entry, tuple) or len(entry) != 2:
            raise ValueError(f"pad_info[{name!r}] must be a tuple (shape, value), but got {describe(entry)}")
        requirement(Sequence[PositiveInt | None] | None).enforce(f"the shape in pad_info[{name!r}]", entry[0])
        requirement(float | str | bytes | None).enforce(f"the value in pad_info[{name!r}]", entry[1])
    return pad_info


def _padded_columns(group: list[Row], names: list[str], pad_info: PadInfo | None) -> list[Sequence[np.ndarray]]:
    """The rows as columns. An open length becomes the longest in the group; an empty `pad_info` pads every column."""
    columns: list[Sequence[np.ndarray]] = list(zip(*group))
    if pad_info is not None:
        pad_info = pad_info or dict.fromkeys(names, (None, None))
        for column, (shape, value) in zip(positions(list(pad_info), names), pad_info.values()):
            longest = [max(lengths) for lengths in zip(*(array.shape for array in columns[column]))]
            target = [length or most for length, most in itertools.zip_longest(shape or (), longest)]
            columns[column] = [padded(array, target, value) for array in columns[column]]
    return columns


def _stacked(name: str, arrays: Sequence[np.ndarray]) -> np.ndarray:
    if not arrays:
        raise RuntimeError(f"cannot batch column {name!r}: per_batch_map returned no rows for it")
    first = arrays[0]
    for array in arrays:
        if array.shape != first.shape:
            raise RuntimeError(
                f"cannot batch column {name!r}: it has the shapes {first.shape} and {array.shape}; resize or pad it"
            )
        if array.dtype != first.dtype and is_text(array) != is_text(first):
            raise RuntimeError(f"cannot batch column {name!r}: it has both strings and numbers")
    return np.array(arrays, order="C")
