"""Dataset: the methods that add a step to a pipeline, or read it. Each step is explained in `steps`."""

from __future__ import annotations

import copy
import functools
import itertools
import os
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from .. import dataset as ds
from ..core.checks import Function, Must, checked, describe, renamed
from ..core.settings import differences, log
from . import config
from .iterators import DictIterator, TupleIterator
from .node import Node
from .rows import listed, to_user

__all__ = ["Dataset", "zip"]

FileCount = Annotated[int, Must("from 1 to 1000", lambda n: 0 < n <= 1000)]
CountOrAll = Annotated[int, Must("above 0, or -1", lambda n: n == -1 or 0 < n < 2**31)]


def _in_either_order(method: Function) -> Function:
    """Up to 0.7, `map` took the columns first."""

    @functools.wraps(method)
    def reordering(self: Dataset, *args: Any, **kwargs: Any) -> Any:
        if args and all(isinstance(name, str) for name in listed(args[0])):
            if len(args) > 1:
                args = (args[1], args[0], *args[2:])
            elif "operations" in kwargs:
                args = (kwargs.pop("operations"), args[0])
        return method(self, *args, **kwargs)

    return reordering  # type: ignore[return-value]


class Dataset(Node):
    """A table that is read row by row. A method returns a new pipeline, and leaves this one as it is.

    Some arguments only tuned worker processes and device queues, and change nothing: `max_rowsize`,
    `offload`, `do_copy`, and all those of `to_device` and `device_que`.
    """

    @_in_either_order
    @renamed(columns_order="column_order")
    def map(
        self,
        operations: Any = None,
        input_columns: Any = None,
        output_columns: Any = None,
        column_order: Any = None,
        num_parallel_workers: int | None = None,
        python_multiprocessing: bool = False,
        cache: Any = None,
        callbacks: Any = None,
        max_rowsize: int = 16,
        offload: bool | None = None,
    ) -> Dataset:
        """Run the operations in turn on `input_columns` of each row, whose results become `output_columns`."""
        columns = input_columns, output_columns, column_order
        workers = num_parallel_workers, python_multiprocessing
        mapped = ds.MapDataset(self, operations, *columns, *workers, callbacks=callbacks)
        return mapped if cache is None else ds.CachedDataset(mapped, cache)

    def batch(
        self,
        batch_size: Any,
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        per_batch_map: Any = None,
        input_columns: Any = None,
        output_columns: Any = None,
        column_order: Any = None,
        pad_info: Any = None,
        python_multiprocessing: bool = False,
        max_rowsize: int = 16,
    ) -> Dataset:
        """Stack each `batch_size` rows into one. `drop_remainder` drops a shorter last batch."""
        if isinstance(output_columns, dict):  # up to 0.7, `pad_info` stood here
            output_columns, pad_info = None, output_columns
        batch_size = 1 if batch_size is True else batch_size
        mapping = per_batch_map, input_columns, output_columns, column_order, pad_info, python_multiprocessing
        return ds.BatchDataset(self, batch_size, drop_remainder, num_parallel_workers, *mapping)

    def bucket_batch_by_length(
        self,
        column_names: Any,
        bucket_boundaries: list[int],
        bucket_batch_sizes: list[int],
        element_length_function: Any = None,
        pad_info: Any = None,
        pad_to_bucket_boundary: bool = False,
        drop_remainder: bool = False,
    ) -> Dataset:
        """Batch rows of similar length together, with a batch size for each range of lengths."""
        buckets = column_names, bucket_boundaries, bucket_batch_sizes, element_length_function
        return ds.BucketBatchByLengthDataset(self, *buckets, pad_info, pad_to_bucket_boundary, drop_remainder)

    def shuffle(self, buffer_size: int) -> Dataset:
        """Give the rows in a random order, drawn from a buffer of so many."""
        return ds.ShuffleDataset(self, buffer_size)

    def repeat(self, count: int | None = None) -> Dataset:
        """Go through the rows `count` times; with None or −1, without end."""
        return ds.RepeatDataset(self, count)

    def skip(self, count: int) -> Dataset:
        """Leave out the first `count` rows."""
        return ds.SkipDataset(self, count)

    def take(self, count: int = -1) -> Dataset:
        """Only the first `count` rows; with −1, all."""
        return ds.TakeDataset(self, count)

    def filter(self, predicate: Any, input_columns: Any = None, num_parallel_workers: int | None = None) -> Dataset:
        """Only the rows for whose `input_columns` the predicate is true."""
        return ds.FilterDataset(self, predicate, input_columns, num_parallel_workers)

    def project(self, columns: Any) -> Dataset:
        """Only these columns, in this order."""
        return ds.ProjectDataset(self, columns)

    def rename(self, input_columns: Any, output_columns: Any) -> Dataset:
        """Give columns new names."""
        return ds.RenameDataset(self, input_columns, output_columns)

    @checked
    def zip(self, datasets: Dataset | tuple[Dataset, ...]) -> Dataset:
        """Put the columns of other data sets beside these, until one of them ends."""
        return ds.ZipDataset([self, *listed(datasets)])

    @checked
    def concat(self, datasets: Dataset | Sequence[Dataset]) -> Dataset:
        """These rows, then those of the other data sets."""
        return ds.ConcatDataset([self, *listed(datasets)])

    __add__ = concat

    @checked
    def apply(self, apply_func: Callable[[Dataset], Dataset]) -> Dataset:
        return _as_dataset(apply_func(self), "apply")

    @checked
    def flat_map(self, func: Callable[..., Dataset]) -> Dataset:
        """The data sets that `func` makes of each row's columns, one after another."""
        rows = (list(map(to_user, row)) for row in self.one_pass())
        parts = (func(row) if differences.FLAT_MAP_GIVES_A_LIST else func(*row) for row in rows)
        return ds.ConcatDataset([_as_dataset(part, "flat_map") for part in parts])

    @checked
    def split(self, sizes: list[float], randomize: bool = True) -> tuple[Dataset, ...]:
        """Parts with these numbers, or fractions, of the rows."""
        if self.is_sharded():
            raise RuntimeError("split a data set before sharding it, and give each part a DistributedSampler")
        counts = _counts(sizes, self.get_dataset_size())
        if self.is_shuffled():
            log.warning(
                "these rows are shuffled before `split`, so each part keeps the rows and order of its first epoch. "
                "MindSpore could deal them anew in each epoch, so old scores may include rows that were trained on"
            )
        seed = config.draw_seed()
        starts = [0, *itertools.accumulate(counts)]
        whole = self._with_fixed_order(seed)
        return tuple(whole._part(starts[i], count, seed if randomize else None) for i, count in enumerate(counts))

    def _with_fixed_order(self, seed: int) -> Dataset:
        """A copy that shuffles alike in every pass. Otherwise the parts of a split would share rows."""
        fixed = copy.copy(self)
        fixed.children = [child._with_fixed_order(seed) for child in self.children]
        fixed.fix_order(seed)
        return fixed

    def fix_order(self, seed: int) -> None:
        """A node that shuffles does so by this seed from now on, and alike in every pass."""

    def _part(self, start: int, count: int, seed: int | None) -> Dataset:
        whole = self
        if seed is not None:
            whole = self.shuffle(10000)
            whole.fix_order(seed)
        return whole.skip(start).take(count)

    def sync_wait(self, condition_name: str, num_batch: int = 1, callback: Any = None) -> Dataset:
        """Pause after each `num_batch` batches, until `sync_update` names this condition."""
        return ds.SyncWaitDataset(self, condition_name, num_batch, callback)

    def sync_update(self, condition_name: str, num_batch: int | None = None, data: Any = None) -> None:
        """Hand `data` to the callback of a `sync_wait`, before any further row is made."""
        if not isinstance(condition_name, str):
            raise TypeError(f"'condition_name' must be a str, but got {describe(condition_name)}")
        if num_batch is not None and not (isinstance(num_batch, int) and num_batch > 0):
            raise RuntimeError(f"'num_batch' must be an int above 0, but got {describe(num_batch)}")
        notifiers = self.get_sync_notifiers()
        if condition_name not in notifiers:
            raise RuntimeError(f"no sync_wait has the condition {condition_name!r}; there are {list(notifiers)}")
        notifiers[condition_name](data)

    @checked
    def save(
        self, file_name: str | os.PathLike, num_files: FileCount = 1, file_type: Literal["mindrecord"] = "mindrecord"
    ) -> None:
        """Write the rows as MindRecord."""
        from .mindrecord.writing import save

        save(self.one_pass(), self.get_col_names(), os.fspath(file_name), num_files)

    def build_vocab(self, *options: Any, **named_options: Any) -> Any:
        """`text.Vocab.from_dataset` on this data set."""
        return ds.text.Vocab.from_dataset(self, *options, **named_options)

    def build_sentencepiece_vocab(self, columns: Any, *options: Any, **named_options: Any) -> Any:
        """`text.SentencePieceVocab.from_dataset` on this data set."""
        return ds.text.SentencePieceVocab.from_dataset(self, columns, *options, **named_options)

    def to_json(self, filename: str = "") -> dict[str, Any]:
        """`serialize` this pipeline, and write it to the file if one is named."""
        return ds.serialize(self, filename)

    def to_device(self, send_epoch_end: Any = True, create_data_info_queue: bool = False, **tuning: Any) -> Any:
        """The step that fed a device's queue."""
        return ds.TransferDataset(self, send_epoch_end, create_data_info_queue)

    def device_que(self, *tuning: Any, **named_tuning: Any) -> Any:
        """`to_device`, under its other name."""
        return ds.TransferDataset(self)

    @checked
    def create_tuple_iterator(
        self,
        columns: str | Sequence[str] | None = None,
        num_epochs: CountOrAll = -1,
        output_numpy: bool | None = False,
        do_copy: bool = True,
    ) -> TupleIterator:
        """Iterate over the rows, each a sequence of tensors; with `output_numpy`, of arrays."""
        return TupleIterator(self if columns is None else self.project(columns), num_epochs, bool(output_numpy))

    @checked
    def create_dict_iterator(self, num_epochs: CountOrAll = -1, output_numpy: bool | None = False) -> DictIterator:
        """Iterate over the rows, each a dict by column name of tensors; with `output_numpy`, of arrays."""
        return DictIterator(self, num_epochs, bool(output_numpy))

    def __iter__(self) -> TupleIterator:
        return self.create_tuple_iterator(num_epochs=1)


@checked
def zip(datasets: tuple[Dataset, ...]) -> Dataset:
    """The columns of several data sets, side by side."""
    if len(datasets) < 2:
        raise ValueError(f"zip needs at least two data sets, but got {len(datasets)}")
    return ds.ZipDataset(datasets)


def _as_dataset(result: Any, method: str) -> Dataset:
    if not isinstance(result, Dataset):
        raise TypeError(f"the function given to {method} must return a Dataset, but returned {describe(result)}")
    return result


def _counts(sizes: list[Any], total: int) -> list[int]:
    if not sizes or min(sizes) <= 0:
        raise ValueError(f"'sizes' must hold numbers above 0, but got {sizes}")
    if all(isinstance(size, int) for size in sizes):
        if sum(sizes) != total:
            raise RuntimeError(f"'sizes' add up to {sum(sizes)}, but the data set has {total} rows")
        return sizes
    if abs(sum(sizes) - 1) > 1e-5:
        raise ValueError(f"'sizes' must be all ints, or fractions that add up to 1, but got {sizes}")
    counts = [round(size * total) for size in sizes]
    missing = total - sum(counts)  # by rounding; the first part that can make it up does
    able = [part for part, count in enumerate(counts) if count + missing > 0]
    if 0 in counts or not able:
        raise RuntimeError(f"splitting {total} rows by {sizes} would leave a part empty")
    counts[able[0]] += missing
    return counts
