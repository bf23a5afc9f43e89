"""A node of a pipeline: how it yields rows, and what can be asked about them."""

from __future__ import annotations

import collections
import copy
import inspect
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..core.checks import NonNegativeInt, checked
from . import config
from .recorded import Recorded
from .rows import Row, listed, positions, to_user
from .running import Run

if TYPE_CHECKING:
    from .workers.crew import Crew

Self = TypeVar("Self", bound="Node")

MOST_STEPS = 200  # in a chain. Each costs a few frames of Python's stack, of which MindSpore ran out sooner


class Node(Recorded):
    """A subclass defines `rows`, and overrides the answers that it changes; the rest are its first child's."""

    run: Run
    dataset_size: int | None = None
    _steps = 0  # from the farthest source
    _input_indexs: Any = ()
    _first_row: Row | None = None
    _dynamic_columns: dict[str, list[int | None]] | None = None

    def __init__(self, children: Any = None, num_parallel_workers: int | None = None, cache: Any = None) -> None:
        self.children: list[Any] = listed(children)
        self.num_parallel_workers, self.cache = num_parallel_workers, cache
        self._steps = max((child._steps + 1 for child in self.children), default=0)
        if self._steps > MOST_STEPS:
            raise RuntimeError(
                f"the pipeline is past the limit of {MOST_STEPS} steps in a chain; "
                "give one map a list of operations, or a function of several columns"
            )

    # Reading

    def opened(self: Self, run: Run) -> Self:
        """A copy of the tree for one iterator, which may keep state from pass to pass."""
        node = copy.copy(self)
        node.run, node.children = run, [child.opened(run) for child in self.children]
        node.start()
        return node

    def start(self) -> None:
        """Set up that state."""

    def rows(self) -> Iterator[Row]:
        """One pass. Only an opened node is asked."""
        return self.children[0].rows()

    def rows_of_child(self, position: int = 0) -> Iterator[Row]:
        """A child's pass, for a step that may leave it unfinished.

        MindSpore read such a pass to its end, which moved the generators below. Under a seed we do so too, but only
        once another pass is asked for.
        """
        child, unfinished = self.children[position], vars(self).setdefault("_unfinished", {})
        collections.deque(unfinished.pop(position, ()), maxlen=0)
        rows = child.rows()
        if config.is_seeded() and child.knows_size():
            unfinished[position] = rows
        return rows

    def worker_count(self) -> int:
        return self.num_parallel_workers or config.get_num_parallel_workers()

    def crew_for(self, work: Callable[[Any], Any], inherit_numpy: bool = False) -> Crew | None:
        """Workers for the user's code, unless the script asks for only one, or training steers that code."""
        if self.worker_count() == 1 or self.run.lockstep:
            return None
        from .workers.crew import Crew

        return Crew(self.run, work, self.worker_count(), inherit_numpy)

    def one_pass(self) -> Iterator[Row]:
        """The rows, made on the calling thread."""
        return self.opened(Run(lockstep=True, has_epochs=False)).rows()

    def needs_lockstep(self) -> bool:
        """Whether training steers the pipeline, so that no row may be made early."""
        return any(child.needs_lockstep() for child in self.children)

    def __deepcopy__(self: Self, memo: Any) -> Self:
        """The tree is copied; the data and functions in it are shared."""
        node = copy.copy(self)
        node.children = copy.deepcopy(self.children, memo)
        return node

    # Sizes and shapes

    def count(self) -> int:
        """The rows in a pass. This reads them all; most nodes know better."""
        return sum(1 for _ in self.one_pass())

    def knows_size(self) -> bool:
        """Whether `count` is sure to end, and to be the number of rows that a pass gives."""
        return all(child.knows_size() for child in self.children)

    def get_dataset_size(self) -> int:
        """The rows, or batches, in an epoch."""
        if self.dataset_size is None:
            self.dataset_size = self.count()
        return self.dataset_size

    @checked
    def set_dataset_size(self, value: NonNegativeInt) -> None:
        """State the size, so that it need not be counted."""
        self.dataset_size = value

    def get_col_names(self) -> list[str]:
        """The names of the columns, in order."""
        return self.children[0].get_col_names()

    def _example(self) -> Row:
        if self._first_row is None:
            self._first_row = tuple(map(to_user, next(self.one_pass(), ())))
        return self._first_row

    def output_types(self) -> list[np.dtype]:
        """The NumPy dtype of each column."""
        return [column.dtype for column in self._example()]

    def output_shapes(self, estimate: bool = False) -> list[list[Any]]:
        """The first row's shapes. A length that varies is -1 if declared dynamic, and None under `estimate`."""
        if self._dynamic_columns:
            return self._with_dynamic(self.dynamic_min_max_shapes()[1], -1)
        if estimate:
            return [[low if low == high else None for low, high in zip(*pair)] for pair in self._shape_bounds()]
        return [list(column.shape) for column in self._example()]

    @checked
    def set_dynamic_columns(self, columns: dict = None) -> None:  # type: ignore[assignment]
        """Declare shapes by column name, with None for each length that varies."""
        self._dynamic_columns = columns

    def dynamic_min_max_shapes(self) -> tuple[list[list[int]], list[list[int]]]:
        """The least and the greatest shape of each column, after `set_dynamic_columns`."""
        if not self._dynamic_columns:
            raise RuntimeError("no column is dynamic; call set_dynamic_columns first")
        names, bounds = self.get_col_names(), self._shape_bounds()
        positions(list(self._dynamic_columns), names)
        for name, (least, most) in zip(names, bounds):
            declared = self._dynamic_columns.get(name, most)
            fits = all(length is None or length == low == high for length, low, high in zip(declared, least, most))
            if not fits or len(declared) != len(most):
                raise RuntimeError(f"column {name!r} has shapes from {least} to {most}, which is not {declared}")
        largest = [most for _, most in bounds]
        return self._with_dynamic(largest, 1), largest

    def _with_dynamic(self, shapes: list[list[int]], stand_in: int) -> list[list[int]]:
        declared = [(self._dynamic_columns or {}).get(*pair) for pair in zip(self.get_col_names(), shapes)]
        return [[stand_in if length is None else length for length in shape] for shape in declared]

    def _shape_bounds(self) -> list[tuple[list[int], list[int]]]:
        seen = {tuple(column.shape for column in row) for row in self.one_pass()}
        bounds = []
        for name, shapes in zip(self.get_col_names(), zip(*seen)):
            if len(set(map(len, shapes))) > 1:
                raise RuntimeError(f"the rank of column {name!r} varies from row to row")
            bounds.append(([min(axis) for axis in zip(*shapes)], [max(axis) for axis in zip(*shapes)]))
        return bounds

    # What the steps below have done

    def get_batch_size(self) -> int:
        """The number of rows in a batch, or 1."""
        return self.children[0].get_batch_size() if self.children else 1

    def get_repeat_count(self) -> int:
        """The count that `repeat` was given, or 1."""
        return self.children[0].get_repeat_count() if self.children else 1

    def num_classes(self) -> int | None:
        """The number of classes, if the source knows it."""
        return self.children[0].num_classes() if self.children else None

    def get_class_indexing(self) -> dict[str, Any]:
        """The label of each class by its name, if the source has names."""
        return self.children[0].get_class_indexing() if self.children else {}

    def is_shuffled(self) -> bool:
        """Whether the source or any step puts the rows in a random order."""
        return any(child.is_shuffled() for child in self.children)

    def is_sharded(self) -> bool:
        """Whether the source gives only one device's share of the rows."""
        return any(child.is_sharded() for child in self.children)

    def get_sync_notifiers(self) -> dict[str, Callable[..., None]]:
        return self.children[0].get_sync_notifiers() if self.children else {}

    def is_sync(self) -> bool:
        """Whether the pipeline has a `sync_wait`."""
        return bool(self.get_sync_notifiers())

    @property
    def input_indexs(self) -> Any:
        inherited = (child.input_indexs for child in self.children)
        return next((found for found in (self._input_indexs, *inherited) if found != ()), ())

    @input_indexs.setter
    def input_indexs(self, value: Any) -> None:
        self._input_indexs = value

    def get_args(self) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        args, kwargs = self.arguments
        bound = inspect.signature(self.__init__).bind(*args, **kwargs)  # type: ignore[misc]
        bound.apply_defaults()
        return {name: value for name, value in bound.arguments.items() if name != "input_dataset"}

    def reset(self) -> None:
        """Training loops call this between epochs. Iterators own all state, so there is none to clear."""

    disable_sync = close_pool = notify_watchdog = reset
