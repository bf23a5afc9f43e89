"""A compiled graph keeps what the program's objects held when it was compiled.

So a graph runs on twins: shallow copies of the cells, with copies of their lists, constants and operators. Weights are
shared. What the program sets afterwards, `training` included, reaches only the originals.
"""

from __future__ import annotations

import copy
import functools
import operator
import weakref
from collections import OrderedDict
from collections.abc import Callable, Iterable
from types import BuiltinMethodType, CellType, FunctionType, MethodType
from typing import Any

from ..core.primitive import Primitive
from ..core.state import changed
from ..core.tensor import Tensor
from ..core.tensor.dynamic import Placeholder
from ..core.weights.parameter import Parameter
from .bytecode import assigns_to_closure, is_library_code, is_rewritten, names_in

#: Fields of a cell that tell of its earlier calls, and belong to no twin, copy or pickle of it.
_TRANSIENT = ("_graphs", "_recorded_passes")
_PLAIN = {bool, int, float, str, type(None)}


def is_cell(value: Any) -> bool:
    return hasattr(type(value), "cells_and_names")


def fields_of(cell: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(cell).items() if name not in _TRANSIENT}


class Memory:
    """What one root, a cell or a function, could reach. Graphs that were compiled from the same values share one."""

    def __init__(self, root: Any, keeps: bool = True) -> None:
        self.keeps = keeps
        self._twins: dict[int, Any] = {}  # by the id of the original
        self._read: dict[int, dict[str, Any]] = {}  # by the id of an object or of a module's globals
        self._containers: dict[int, Any] = {}  # the originals, by the id of the twin
        self._alive: list[Any] = []  # so that no id is used again
        self._cells: dict[int, tuple[weakref.ref[Any], Any]] = {}  # original and twin, by the id of the twin
        self._watched: list[tuple[Callable[[], Iterable[Any]], tuple[Any, ...]]] = []
        parts = (root.__func__, root.__self__) if isinstance(root, MethodType) else (root,)
        self._root = id(parts[-1])  # it holds this memory, and must not be held by it
        for part in parts:
            self.of(part)

    def of(self, value: Any) -> Any:
        """The value as the graph sees it."""
        if type(value) in _PLAIN or not self.keeps or isinstance(value, (Parameter, Placeholder)):
            return value
        if id(value) not in self._twins:
            self._twins[id(value)] = value  # in case it contains itself
            self._alive.append(None if id(value) == self._root else value)
            twin = self._twins[id(value)] = self._frozen(value)
            self._twins[id(twin)] = twin
            if type(twin) in (list, dict, OrderedDict):
                self._containers[id(twin)] = value
        return self._twins[id(value)]

    def known(self, value: Any) -> Any:
        """Like `of`, for what the running graph may have made itself, and would make again in every call."""
        return self._twins.get(id(value), value) if self.keeps else value

    def original(self, twin: Any) -> Any:
        """Of a cell, a list or a dict."""
        return self._cells[id(twin)][0]() if id(twin) in self._cells else self._containers.get(id(twin), twin)

    def global_value(self, namespace: dict[str, Any], name: str, value: Any) -> Any:
        if not self.keeps:
            return value
        read = self._read.setdefault(id(namespace), {})
        if name not in read:
            read[name] = self.of(value)
            self._watch(lambda: [namespace.get(name)])
        return read[name]

    def member(self, owner: Any, name: str) -> Any:
        """An attribute of a module, a class or another object that cannot be copied: as it was when first read."""
        read = self._read.get(id(owner))
        if read is None:
            return getattr(owner, name)
        if name not in read:
            declared = getattr(type(owner), name, None)
            if isinstance(declared, property) and is_library_code(declared.fget):  # it may tell of a running state
                return getattr(owner, name)
            with changed(tape=None):
                value = getattr(owner, name)
            read[name] = self.of(value)
            if not isinstance(value, (MethodType, BuiltinMethodType)):
                holder = type(owner) if is_cell(owner) else owner
                self._watch(lambda: [getattr(holder, name, None)])
        return read[name]

    def is_current(self) -> bool:
        """Whether the originals still hold what this remembers."""
        pairs = ((tuple(parts()), before) for parts, before in self._watched)
        return all(len(now) == len(before) and all(map(operator.is_, now, before)) for now, before in pairs)

    def forget(self) -> None:
        """From now on the twins are the originals. For code that no compiler took, which means plain Python."""
        self.keeps = False
        for original, twin in self._cells.values():
            object.__setattr__(twin, "__dict__", vars(twin if original() is None else original()))
        self._read.clear()

    def note_change(self, owner: Any) -> None:
        """The graph is about to set a plain attribute."""
        if id(owner) in self._read:
            self.forget()

    def _watch(self, parts: Callable[[], Iterable[Any]]) -> None:
        self._watched.append((parts, tuple(parts())))

    def _frozen(self, value: Any) -> Any:
        kind = type(value)
        if is_cell(value):
            return self._cell(value)
        if kind is tuple:
            return tuple(map(self.of, value))
        if kind is list:
            self._watch(value.__iter__)
            return [*map(self.of, value)]
        if kind in (dict, OrderedDict):
            self._watch(lambda: [*value, *value.values()])
            return kind({self.of(key): self.of(item) for key, item in value.items()})
        if isinstance(value, Tensor):
            self._watch(lambda: [value.frozen()])
            twin = copy.copy(value)
            twin.node = value.node
            if "array" in vars(twin):  # a replay would take the very array of a weight for that weight
                twin.array = twin.array.view()
            return twin
        if isinstance(value, Primitive) and not value.random and kind.__module__.startswith("msops."):
            self._watch(vars(value).values)
            return copy.copy(value)
        if kind is FunctionType:
            return self._function(value)
        if kind is MethodType:
            return MethodType(self.of(value.__func__), self.of(value.__self__))
        if kind is functools.partial:
            return kind(self.of(value.func), *self.of(value.args), **self.of(value.keywords))
        if not isinstance(value, Primitive):
            self._read[id(value)] = {}
        return value

    def _cell(self, cell: Any) -> Any:
        if vars(cell).get("_is_in_a_graph"):
            return cell
        twin = self._twins[id(cell)] = object.__new__(type(cell))
        self._twins[id(twin)], self._read[id(twin)] = twin, {}
        original = weakref.ref(cell)
        self._cells[id(twin)] = original, twin
        self._watch(lambda: fields_of(original()).values())
        vars(twin).update({name: self.of(value) for name, value in fields_of(cell).items()}, _is_in_a_graph=True)
        self._methods(type(cell), ["construct", "bprop"])
        return twin

    def _methods(self, cls: type, names: list[str]) -> None:
        """The user's methods of these names, and those that they mention."""
        for name in names:
            method = getattr(cls, name, None)
            if isinstance(method, FunctionType) and id(method) not in self._twins and not is_library_code(method):
                self.of(method)
                names += names_in(method.__code__)

    def _function(self, function: FunctionType) -> FunctionType:
        if is_rewritten(function.__code__):
            return function
        code, namespace, closure = function.__code__, function.__globals__, function.__closure__ or ()
        variables = [variable for variable in closure if variable != CellType()]
        if is_library_code(function):  # such as the result of `grad`, which holds a user's function
            self.of([variable.cell_contents for variable in variables if callable(variable.cell_contents)])
            return function
        for name in names_in(code) & namespace.keys():  # now, since a branch that reads one may come only later
            self.global_value(namespace, name, namespace[name])
        if not closure or len(variables) < len(closure) or assigns_to_closure(code):
            return function
        self._watch(lambda: [variable.cell_contents for variable in closure])
        kept = tuple(CellType(self.of(variable.cell_contents)) for variable in closure)
        twin = FunctionType(code, namespace, function.__name__, function.__defaults__, kept)
        twin.__kwdefaults__, twin.__dict__ = function.__kwdefaults__, vars(function)
        return twin
