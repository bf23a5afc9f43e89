"""Steps that choose, order or name rows and columns, and change no value."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, NonNegativeInt, PositiveInt, checked, describe
from ...core.random.engines import wide_words
from ...core.settings import differences
from .. import config
from ..base import CountOrAll, Dataset
from ..kinds import UnionBaseDataset
from ..rows import Names, Row, failure, listed, positions, to_user, unique
from ..shuffling import through_buffer

__all__ = [
    "FilterDataset",
    "ProjectDataset",
    "RenameDataset",
    "RepeatDataset",
    "ShuffleDataset",
    "SkipDataset",
    "SyncWaitDataset",
    "TakeDataset",
    "TransferDataset",
]


class RowForRow(Dataset):
    """A step that gives as many rows as it gets."""

    def count(self) -> int:
        return self.children[0].get_dataset_size()


class ShuffleDataset(RowForRow, UnionBaseDataset):
    """Draws each row from a buffer of the next `buffer_size`."""

    _fixed_seed: int | None = None

    @checked
    def __init__(self, input_dataset: Dataset, buffer_size: Annotated[int, Must("above 1", lambda n: n > 1)]) -> None:
        if input_dataset.is_sync():
            raise RuntimeError("shuffle reads ahead, so it must come before sync_wait")
        super().__init__(input_dataset)
        self.buffer_size = buffer_size

    def fix_order(self, seed: int) -> None:
        self._fixed_seed = seed

    def start(self) -> None:
        self._words = wide_words(config.draw_seed())

    def rows(self) -> Iterator[Row]:
        words = self._words if self._fixed_seed is None else wide_words(self._fixed_seed)
        return through_buffer(super().rows(), self.buffer_size, words)

    def is_shuffled(self) -> bool:
        return True


class RepeatDataset(UnionBaseDataset):
    """`count` passes as one, or passes without end."""

    @checked
    def __init__(self, input_dataset: Dataset, count: CountOrAll | None) -> None:
        super().__init__(input_dataset)
        self.times = count or -1

    def rows(self) -> Iterator[Row]:
        for _ in itertools.count() if self.times == -1 else range(self.times):
            row = None
            for row in super().rows():
                yield row
            if row is None:
                return

    def count(self) -> int:
        passes = 1 if self.times == -1 or differences.REPEATS_ARE_EPOCHS else self.times
        return passes * self.children[0].get_dataset_size()

    def knows_size(self) -> bool:
        return self.times != -1 and super().knows_size()

    def get_repeat_count(self) -> int:
        return self.times


class SkipDataset(UnionBaseDataset):
    """All but the first `count` rows."""

    @checked
    def __init__(self, input_dataset: Dataset, count: NonNegativeInt) -> None:
        super().__init__(input_dataset)
        self.skipped = count

    def rows(self) -> Iterator[Row]:
        return itertools.islice(super().rows(), self.skipped, None)

    def count(self) -> int:
        return max(0, self.children[0].get_dataset_size() - self.skipped)


class TakeDataset(UnionBaseDataset):
    """The first `count` rows, or all for -1."""

    @checked
    def __init__(self, input_dataset: Dataset, count: CountOrAll) -> None:
        super().__init__(input_dataset)
        self.taken = None if count == -1 else count

    def rows(self) -> Iterator[Row]:
        return itertools.islice(self.rows_of_child(), self.taken)

    def count(self) -> int:
        if self.taken and not self.children[0].knows_size():
            return super().count()  # what lies below may have no end
        size = self.children[0].get_dataset_size()
        return min(size, self.taken or size)


class FilterDataset(UnionBaseDataset):
    """The rows for which `predicate(*columns)` is true."""

    @checked
    def __init__(
        self,
        input_dataset: Dataset,
        predicate: Callable[..., Any],
        input_columns: Names | None = None,
        num_parallel_workers: PositiveInt | None = None,
    ) -> None:
        super().__init__(input_dataset, num_parallel_workers)
        self.predicate, self.input_columns = predicate, listed(input_columns)

    def rows(self) -> Iterator[Row]:
        names = self.get_col_names()
        given = positions(self.input_columns or names, names)
        for row in super().rows():
            try:
                keep = bool(self.predicate(*(to_user(np.array(row[column])) for column in given)))
            except Exception as error:
                raise failure("filter", error) from error
            if keep:
                yield row


class ProjectDataset(RowForRow, UnionBaseDataset):
    """Only these columns, in this order."""

    @checked
    def __init__(self, input_dataset: Dataset, columns: Names) -> None:
        super().__init__(input_dataset)
        self.columns = listed(columns)

    def get_col_names(self) -> list[str]:
        positions(self.columns, super().get_col_names())
        return list(self.columns)

    def rows(self) -> Iterator[Row]:
        kept = positions(self.columns, super().get_col_names())
        return (tuple(row[column] for column in kept) for row in super().rows())


class RenameDataset(RowForRow, UnionBaseDataset):
    """New names for some columns."""

    @checked
    def __init__(self, input_dataset: Dataset, input_columns: Names, output_columns: Names) -> None:
        if len(listed(input_columns)) != len(listed(output_columns)):
            raise ValueError(f"cannot rename {describe(input_columns)} to {describe(output_columns)}: counts differ")
        super().__init__(input_dataset)
        self.new_names = dict(zip(listed(input_columns), listed(output_columns)))

    def get_col_names(self) -> list[str]:
        names = super().get_col_names()
        positions(list(self.new_names), names)
        return unique([self.new_names.get(name, name) for name in names])


class SyncWaitDataset(RowForRow, UnionBaseDataset):
    """Lets training steer later steps through `sync_update`.

    No row is made early, so nothing has to wait, and `num_batch` changes nothing.
    """

    @checked
    def __init__(
        self,
        input_dataset: Dataset,
        condition_name: str,
        num_batch: PositiveInt,
        callback: Callable[[Any], Any] | None = None,
    ) -> None:
        if condition_name in input_dataset.get_sync_notifiers():
            raise RuntimeError(f"an earlier sync_wait already has the condition {condition_name!r}")
        super().__init__(input_dataset)
        self.condition_name, self.num_batch, self.callback = condition_name, num_batch, callback

    def get_sync_notifiers(self) -> dict[str, Callable[..., None]]:
        return {**super().get_sync_notifiers(), self.condition_name: self.callback or (lambda _: None)}

    def needs_lockstep(self) -> bool:
        return True


class TransferDataset(RowForRow):
    """What fed a device's queue. Here the device is the CPU, and whoever trains iterates over the rows instead."""

    def __init__(self, input_dataset: Dataset, send_epoch_end: Any = True, create_data_info_queue: Any = False) -> None:
        super().__init__(input_dataset)

    def send(self, num_epochs: int = -1) -> None:
        """Check that the pipeline can be opened."""
        self.one_pass()

    def get_data_info(self) -> tuple[list[np.dtype], list[list[int]]]:
        return self.output_types(), self.output_shapes()

    stop_send = continue_send = release = Dataset.reset
