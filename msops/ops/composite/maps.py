"""Functions overloaded by type, and maps of a function over tuples."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.checks import describe
from ...core.registry import op
from ...core.sparse.rows import RowTensor
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...graph.following import in_dialect

__all__ = [
    "HyperMap",
    "Map",
    "MultitypeFuncGraph",
    "add_flags",
    "core",
    "hyper_add",
    "ones_like",
    "partial",
    "tail",
    "zeros_like",
    "zip_operation",
]

_TYPES: dict[str, Any] = {
    "Tensor": Tensor,
    "Ref": Tensor,
    "Number": (numbers.Number, np.bool_),
    "Bool": (bool, np.bool_),
    "Int": numbers.Integral,
    "Float": float,
    "String": str,
    "Tuple": tuple,
    "List": list,
    "Dictionary": dict,
    "Slice": slice,
    "Ellipsis": type(...),
    "None": type(None),
    "Function": Callable,
    "Func": Callable,
    "TypeType": mstype.Type,
    "RowTensor": RowTensor,
    "IndexedSlices": RowTensor,
    "Undetermined": object,
}


class MultitypeFuncGraph:
    """A function with one body for each combination of argument types. `read_value` was advice to the compiler."""

    def __init__(self, name: str, read_value: bool = False) -> None:
        self.name, self.read_value = name, read_value
        self.entries: list[tuple[tuple[str, ...], Callable[..., Any]]] = []
        self._chosen: dict[tuple[type, ...], Callable[..., Any]] = {}

    def register(self, *type_names: str | mstype.Type) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
        """A decorator: its function serves the calls whose arguments have these types."""

        def add(function: Callable[..., Any]) -> Callable[..., Any]:
            self.entries.append((tuple(map(str, type_names)), function))
            self._chosen.clear()
            return function

        return add

    def __call__(self, *args: Any) -> Any:
        kinds = tuple(map(type, args))
        if kinds not in self._chosen:
            self._chosen[kinds] = self._choose(args)
        return in_dialect(self._chosen[kinds])(*args)

    def _choose(self, args: tuple[Any, ...]) -> Callable[..., Any]:
        for names, function in sorted(self.entries, key=lambda entry: entry[0].count("Number")):  # "Bool" is closer
            if len(names) == len(args) and all(map(_is_named, args, names)):
                return function
        if len(self.entries) == 1:  # MindSpore called a lone body whatever the types
            return self.entries[0][1]
        raise ValueError(
            f"{self.name} has no body for {describe(args)}; it takes {[names for names, _ in self.entries]}"
        )


def _is_named(value: Any, name: str) -> bool:
    if name in _TYPES:
        return isinstance(value, _TYPES[name])
    return any(cls.__name__ == name for cls in type(value).__mro__)


class _Mapping:
    def __init__(self, ops: Callable[..., Any] | None = None, reverse: bool = False) -> None:
        self.ops, self.reverse = ops, reverse

    def __call__(self, *args: Any) -> Any:
        function, sequences = (args[0], args[1:]) if self.ops is None else (self.ops, args)
        return self._map(in_dialect(function), sequences)

    def _map(self, function: Callable[..., Any], sequences: tuple[Any, ...]) -> Any:
        if len({len(sequence) for sequence in sequences}) > 1:
            raise ValueError(f"{type(self).__name__} needs sequences of one length, but got {[*map(len, sequences)]}")
        step = -1 if self.reverse else 1  # the order of the calls, not of the results
        results = [self._item(function, items) for items in list(zip(*sequences))[::step]]
        return tuple(results[::step])

    def _item(self, function: Callable[..., Any], items: tuple[Any, ...]) -> Any:
        return function(*items)


class Map(_Mapping):
    """Applies a function to the items of equally long sequences. Without `ops`, the function is the first argument."""


class HyperMap(_Mapping):
    """Like Map, but it goes into nested tuples and lists, and applies the function to anything else directly."""

    def _map(self, function: Callable[..., Any], sequences: tuple[Any, ...]) -> Any:
        if isinstance(sequences[0], (tuple, list)) or hasattr(sequences[0], "append"):  # a CellList is a list too
            return super()._map(function, sequences)
        return function(*sequences)

    def _item(self, function: Callable[..., Any], items: tuple[Any, ...]) -> Any:
        return self._map(function, items)


def partial(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Callable[..., Any]:
    """The function with some arguments filled in."""
    return functools.partial(function, *args, **kwargs)


def tail(items: Sequence[Any]) -> Sequence[Any]:
    """All items but the first."""
    return items[1:]


def zip_operation(*sequences: Sequence[Any]) -> tuple[tuple[Any, ...], ...]:
    """Python's `zip`, as a tuple."""
    return tuple(zip(*sequences))


def add_flags(fn: Callable[..., Any] | None = None, **flags: bool) -> Any:
    """Marks a function for the compiler, as having effects for instance. All effects happen here anyway."""
    return fn if fn is not None else lambda function: add_flags(function, **flags)


core = add_flags
hyper_add = HyperMap(lambda x, y: x + y)
zeros_like = HyperMap(lambda x: op.zeros_like(x) if isinstance(x, Tensor) else x and type(x)(0))
ones_like = HyperMap(lambda x: op.ones_like(x) if isinstance(x, Tensor) else type(x)(1))
