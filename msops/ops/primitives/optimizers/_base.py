"""What the optimizers' primitives share. Each is one step for one weight, in place.

A kernel's annotations say which inputs it writes and what they may hold, so one `sample` serves them all.
"""

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, TypeVar, cast

import numpy as np

from ....core.checks import describe
from ....core.operands import FLOAT, INT, Array, Converted, Floats, require_min_rank, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.tuning.blocks import runs_of_rows
from ..indexing import _rows

_ROWS_AT_ONCE = 1 << 15  # elements: the rows of a sparse step are written back while they are still in the cache


def as_number(value: Any) -> float:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        if value.size != 1:
            raise ValueError(f"a hyperparameter must be one number, but one has shape {value.shape}")
        return float(value.item())
    if not isinstance(value, (int, float, np.integer, np.floating)):
        raise TypeError(f"{describe(value)} is not a number")
    return float(value)


Kernel = TypeVar("Kernel", bound=Callable[..., Any])
Written = Annotated[np.ndarray, FLOAT, "written"]
Squares = Annotated[np.ndarray, FLOAT, "written, and never negative"]
Number = Annotated[float, Converted(as_number)]  # a Python number, or a tensor that holds one


class Update(Primitive, family=True):
    """The gradient is promoted to the dtype of the weight, unless the class `mixes` dtypes."""

    blocks_gradient = True
    follows_precision = False
    #: Ranges for `sample`, where 0.1 to 0.9 will not do.
    ranges: dict[str, tuple[float, float]] = {"lr_power": (-1, 0)}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "kernel" in vars(cls):
            hints = {name: hint for name, hint in cls.kernel.__annotations__.items() if name != "return"}
            cls.writes = tuple(name for name, hint in hints.items() if hint in (Written, Squares))
            arrays = tuple(name for name, hint in hints.items() if hint in (Written, Squares, Floats))
            cls.promotes = () if cls.mixes else arrays

    def on_elements(self, kernel: Callable[..., Any], inputs: Sequence[Any], places: list[int]) -> Any:
        """Run an `elementwise` kernel, whose arrays are the inputs at these places."""
        return kernel(self, *inputs)

    def for_elements(self, change: Callable[..., Any], *arrays: Array) -> None:
        """The same for a part of a kernel."""
        change(*arrays)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        slots = cls.signature().inputs
        is_sparse = any(slot.elements is INT for slot in slots)
        shape = draw.shape(min_rank=1, min_side=1) if is_sparse else draw.shape()
        count, as_tensors = draw.integer(1, 4), draw.boolean()

        def value(name: str, annotation: Any) -> Any:
            if annotation is bool:
                return draw.boolean()
            if annotation in (Written, Squares):
                return draw.floats(shape, *cls.ranges.get(name, (0.5, 3) if annotation == Squares else (-3, 3)))
            if annotation == Floats:
                return draw.floats((count, *shape[1:]) if is_sparse else shape)
            if name == "indices":
                return draw.indices(shape[0], (count,))
            if name == "global_step":
                return draw.ints((), 1, 9, np.int64)
            number = draw.number(*cls.ranges.get(name, (0.1, 0.9)))
            return np.array(number, np.float32) if as_tensors and annotation == Number else number

        declared = inspect.signature(cls).parameters.values() if cls.__init__ is not Primitive.__init__ else ()
        attributes = {p.name: value(p.name, p.annotation) for p in declared if p.name != "use_locking"}
        return Call(*[value(slot.name, slot.annotation) for slot in slots if not slot.optional], **attributes)


@attributes
class LockingUpdate(Update, family=True):
    """One thread makes the update, so there is nothing to lock."""

    use_locking: bool = False


def require_alike(**arrays: Array) -> None:
    weight = next(iter(arrays.values()))
    for name, array in arrays.items():
        if array.shape != weight.shape:
            require_shape(name, array, weight.shape)


def elementwise(kernel: Kernel) -> Kernel:
    """For a kernel that treats each element alone, and returns some of its inputs. Its arrays must have one shape."""
    hints = list(kernel.__annotations__.items())
    arrays = {place: name for place, (name, hint) in enumerate(hints) if hint in (Written, Squares, Floats)}

    @functools.wraps(kernel)
    def checked(self: Update, *inputs: Any) -> Any:
        require_alike(**{name: inputs[place] for place, name in arrays.items()})
        return self.on_elements(kernel, inputs, [*arrays])

    return cast(Kernel, checked)


def rows(indices: Array, gradient: Array, *, merged: bool, **tables: Array) -> Iterator[list[Array]]:
    """Copies of the tables' rows at `indices`, and then their gradient. The loop's changes are written back.

    The gradients of a repeated index are `merged` into one, or else each gets a turn of the loop.
    """
    require_alike(**tables)
    weight = next(iter(tables.values()))
    require_rows(weight, indices, gradient)
    gradient = gradient.astype(np.promote_types(gradient.dtype, np.float32), copy=False)
    for chosen, part in [_rows.merged(np.add, indices, gradient)] if merged else _turns(indices, gradient):
        for run in runs_of_rows(part, _ROWS_AT_ONCE):
            copies = [table.take(chosen[run], 0).astype(part.dtype, copy=False) for table in tables.values()]
            yield [*copies, part[run]]
            for table, copy in zip(tables.values(), copies):
                _rows.put(table, chosen[run], copy)


def require_rows(weight: Array, indices: Array, gradient: Array) -> None:
    require_min_rank("var", weight, 1)
    require_rank("indices", indices, 1)
    require_shape("grad", gradient, (len(indices), *weight.shape[1:]))
    if indices.size and not 0 <= indices.min() <= indices.max() < len(weight):
        raise ValueError(f"'indices' must be from 0 to {len(weight) - 1}, but span {indices.min()} to {indices.max()}")


def _turns(indices: Array, gradient: Array) -> Iterator[tuple[Array, Array]]:
    waiting = np.arange(len(indices))
    while waiting.size:
        distinct, first = np.unique(indices[waiting], return_index=True)
        yield distinct, gradient[waiting[first]]
        waiting = np.delete(waiting, first)


def blend(average: Array, value: Array, keep: float) -> None:
    """average ← keep · average + (1 - keep) · value."""
    average *= keep
    average += (1 - keep) * value


def over_root(numerator: Array, squares: Array, epsilon: float = 0.0) -> Array:
    return numerator / (np.sqrt(squares) + epsilon)


def shrunk(x: Array, by: Any) -> Array:
    """x, moved towards zero but not past it."""
    return x - np.clip(x, -by, by)


def proximal_step(weight: Array, gradient: Array, rate: Any, l1: float, l2: float) -> None:
    weight -= rate * gradient
    weight[...] = (shrunk(weight, rate * l1) if l1 > 0 else weight) / (1 + rate * l2)
