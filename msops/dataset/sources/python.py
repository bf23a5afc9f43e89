"""Sources that draw on Python objects."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.checks import checked, describe
from ...core.settings import log
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from .. import config
from ..kinds import UnionBaseDataset, VisionBaseDataset
from ..rows import Names, PipelineError, Row, failure, from_user, is_text, listed
from ..schema import Column, Schema, as_schema, numpy_type
from ._row_number import RowNumber
from .base import MappableDataset

__all__ = ["GeneratorDataset", "NumpySlicesDataset", "PaddedDataset", "RandomDataset"]


class GeneratorDataset(MappableDataset, UnionBaseDataset):
    """Rows from an object with `__getitem__` and `__len__`, an iterable, or a function that returns an iterable.

    Only the first kind can be shuffled, sampled or sharded. With `python_multiprocessing` and several
    `num_parallel_workers`, worker processes read it. `max_rowsize` changes nothing.
    """

    @checked
    def __init__(
        self,
        source: Any,
        column_names: Names | None = None,
        column_types: Sequence[mstype.Type | None] | None = None,
        schema: Any = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        python_multiprocessing: bool = True,
        max_rowsize: int = 6,
    ) -> None:
        source = list(source) if isinstance(source, zip) else source  # else the first epoch would use it up
        self.source, self.python_multiprocessing = source, python_multiprocessing
        if not (callable(source) or isinstance(source, Iterable) or hasattr(type(source), "__getitem__")):
            raise TypeError(f"'source' must be callable, iterable or indexable, but got {describe(source)}")
        self._picks = None  # a list of rows needs no length; releases up to 1.1 took that
        if not self.knows_size() and hasattr(type(source), "__getitem__") and isinstance(sampler, list):
            self._picks, sampler, shuffle = sampler, None, False
        if not self.knows_size() and (sampler is not None or (num_shards or 1) > 1):
            raise ValueError("a sampler or shards need a 'source' with __getitem__ and __len__")
        if column_names is None and schema is None:
            raise ValueError("GeneratorDataset needs 'column_names' or a 'schema'")
        if shuffle is True and not self.knows_size():
            log.warning("shuffle=True needs a source with __getitem__ and __len__; these rows keep their order")
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id)
        self.column_names = listed(column_names)
        self.column_types = [None if kind is None else numpy_type(kind) for kind in listed(column_types)]
        if schema is not None:
            columns = as_schema(schema).columns
            self.column_names, self.column_types = list(columns), [column.dtype for column in columns.values()]

    def knows_size(self) -> bool:
        return hasattr(type(self.source), "__getitem__") and hasattr(type(self.source), "__len__")

    def load(self) -> Any:
        return self.source

    def count(self) -> int:
        if self.knows_size():
            return super().count()
        size = len(self.source) if hasattr(type(self.source), "__len__") else sum(1 for _ in self.one_pass())
        return min(size, self.num_samples or size)

    def start(self) -> None:
        self._reader, self._crew = _Reader(self.source, self.column_names, self.column_types, self.knows_size()), None
        if self.knows_size():
            super().start()
            if self.python_multiprocessing and not isinstance(self.source, (list, tuple, np.ndarray, _Slices)):
                self._crew = self.crew_for(self._reader.row_at, inherit_numpy=True)

    def _rows(self) -> Iterator[Row]:
        if not self.knows_size():
            return map(self._reader.as_row, self.run.watched(self._items()))
        order = np.asarray(next(self.orders), np.int64)
        indices = self.run.watched(order)
        return self._crew.map(indices, len(order)) if self._crew else map(self._reader.row_at, indices)

    def _items(self) -> Iterable[Any]:
        if self._picks is not None:
            return (self.source[index] for index in self._picks[: self.num_samples or None])
        if inspect.isgenerator(self.source) and inspect.getgeneratorstate(self.source) == inspect.GEN_CLOSED:
            log.warning("the generator is used up, so this pass has no rows; give its function as the 'source'")
        is_iterable = isinstance(self.source, Iterable) or hasattr(type(self.source), "__getitem__")
        return itertools.islice(self.source if is_iterable else self.source(), self.num_samples or None)

    def rows(self) -> Iterator[Row]:
        try:
            yield from self._rows()
        except PipelineError:
            raise
        except Exception as error:
            raise failure(f"the source of {type(self).__name__}", error) from error

    def is_shuffled(self) -> bool:
        return self.knows_size() and super().is_shuffled()


class _Reader(NamedTuple):
    """What it takes to make a row of a source's item, here or in a worker process."""

    source: Any
    column_names: Sequence[str]
    column_types: Sequence[np.dtype | None]
    is_indexable: bool

    def row_at(self, index: int) -> Row:
        try:
            return self.as_row(self._item_at(index))
        except StopIteration as error:  # it would pass for the end of the rows
            raise RuntimeError(f"row {index} raised StopIteration") from error

    def _item_at(self, index: int) -> Any:
        try:
            return self.source[RowNumber(index)]
        except AttributeError as error:
            if type(error.obj) is not int:
                raise
        return self.source[index]  # it asks for something like `(index + 1).item()`

    def as_row(self, item: Any) -> Row:
        if isinstance(item, Mapping):
            raise TypeError("a row must be a tuple of arrays, not a dict")
        is_single = isinstance(item, (str, bytes)) or not isinstance(item, Iterable)
        if isinstance(item, (np.ndarray, Tensor)):  # some releases took a bare array as a sequence of columns
            is_single = len(self.column_names) == 1 or item.ndim == 0
        values = [item] if is_single else item
        if not self.is_indexable:  # a generator's bytes are a string, and an indexable source's the content of a file
            values = [np.bytes_(value) if isinstance(value, bytes) else value for value in values]
        row = tuple(map(from_user, values))
        if len(row) != len(self.column_names):
            raise ValueError(f"it gave {len(row)} columns, but 'column_names' is {self.column_names}")
        for name, column, dtype in zip(self.column_names, row, self.column_types):
            if dtype is not None and column.dtype != dtype and not (is_text(column) and dtype.kind == "U"):
                raise TypeError(f"column {name!r} is declared as {dtype}, but it gave {column.dtype}")
        return row


class _Slices:
    def __init__(self, columns: list[np.ndarray]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, index: int) -> Row:
        return tuple(column[index] for column in self.columns)


class NumpySlicesDataset(GeneratorDataset):
    """Slices along the first axis: of an array or list, or of each column in a tuple or dict."""

    @checked
    def __init__(
        self,
        data: Any,
        column_names: Names | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        if data is not None and not isinstance(data, (list, tuple, dict, np.ndarray)):
            raise TypeError(f"'data' must be a list, tuple, dict or NumPy array, but got {describe(data)}")
        if data is None or len(data) == 0:
            raise ValueError("'data' is empty")
        parts = data.values() if isinstance(data, dict) else data if isinstance(data, tuple) else [data]
        columns = list(map(_sliceable, parts))
        if len(set(map(len, columns))) > 1:
            raise ValueError(f"the columns of 'data' must be equally long, but have {list(map(len, columns))} rows")
        names = listed(column_names) or (list(data) if isinstance(data, dict) else None)
        names = names or [f"column_{number}" for number in range(len(columns))]
        if len(names) != len(columns):
            raise ValueError(f"'data' has {len(columns)} columns, but 'column_names' is {names}")
        sampling = num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id
        super().__init__(_Slices(columns), names, None, None, *sampling)


def _sliceable(column: Any) -> Any:
    if isinstance(column, str) or not isinstance(column, Iterable):
        raise TypeError(f"a column of 'data' must be a list or an array, but got {describe(column)}")
    try:
        return np.array(column)
    except ValueError:  # rows of different shapes
        return list(column)


class PaddedDataset(GeneratorDataset):
    """Rows given as dicts, to concatenate to a data set so that its shards come out equal."""

    @checked
    def __init__(self, padded_samples: list[dict] | None) -> None:
        if not padded_samples:
            raise ValueError("'padded_samples' is empty")
        names = list(padded_samples[0])
        super().__init__([[sample[name] for name in names] for sample in padded_samples], names, shuffle=False)


class RandomDataset(MappableDataset, VisionBaseDataset):
    """`total_rows` rows of random bytes, in the types and shapes of a schema."""

    @checked
    def __init__(
        self,
        total_rows: Any = None,
        schema: Any = None,
        columns_list: Names | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        cache: Any = None,
        shuffle: bool | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        if isinstance(total_rows, (Schema, str)):  # 0.5 began with the schema
            total_rows, schema, columns_list = None, total_rows, schema or columns_list
        super().__init__(num_parallel_workers, None, num_samples, shuffle, num_shards, shard_id, cache)
        self._seed = config.draw_seed()
        random = np.random.default_rng(self._seed)
        self.schema = Schema() if schema is None else as_schema(schema)
        made_up = {f"c{n}": Column(np.dtype(np.uint8), [-1] * (n % 3 + 1)) for n in range(random.integers(1, 5))}
        self._columns = self.schema.chosen(listed(columns_list)) if self.schema.columns else made_up
        self.column_names = list(self._columns)
        self.total_rows = total_rows or self.schema.num_rows or num_samples or int(random.integers(1, 1025))

    def load(self) -> range:
        return range(self.total_rows)

    def fetch(self, entry: int) -> Row:
        random = np.random.default_rng([self._seed, entry])
        row = []
        for dtype, declared, _ in self._columns.values():
            shape = [int(random.integers(1, 33)) if length == -1 else length for length in declared or []]
            noise = random.integers(256, size=int(np.prod(shape)) * max(dtype.itemsize, 1), dtype=np.uint8)
            row.append((noise.astype(dtype) if dtype.kind in "bU" else noise.view(dtype)).reshape(shape))
        return tuple(row)
