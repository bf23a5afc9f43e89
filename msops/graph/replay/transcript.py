"""The primitive calls of one run of a graph, and whether they are all that it did."""

from __future__ import annotations

from collections.abc import Callable
from types import MethodType
from typing import Any, NamedTuple

import numpy as np

from ...core.primitive import Primitive
from ...core.tensor import Tensor, map_tensors, tensors_in, wrap
from ...core.tensor.dtype import Type
from ...core.tensor.node import Node
from ...core.tuning.attaching import steady
from ...core.weights.parameter import Parameter
from ..bytecode import is_library_code

_PURE_PACKAGES = {"msops", "builtins", "math", "numpy", "operator", "_operator", "functools", "_functools", "itertools"}
_WITH_EFFECTS = {"print", "breakpoint", "input", "open", "next", "exec", "eval", "setattr", "delattr", "save", "savez"}
_WITH_EFFECTS |= {"savetxt", "tofile", "fill", "copyto"}
_PLAIN = (type(None), bool, int, float, str, Type)


class Slot(Tensor):
    """Stands for a tensor that differs from run to run: an input, a weight as it is just then, or a result."""

    def __init__(self, number: int, like: Tensor) -> None:
        self.number, self.array = number, np.broadcast_to(np.zeros((), like.array.dtype), like.array.shape)


class Line(NamedTuple):
    """One call. Without a primitive, it takes the present value of a weight."""

    primitive: Primitive | None
    inputs: tuple[Any, ...]
    outputs: list[Any]  # its one result: a slot, or a tuple of them


class Transcript:
    """An observer. A call whose inputs are all constants leaves no line, and its result is one more constant."""

    def __init__(self, inputs: list[Tensor]) -> None:
        self.is_whole = True
        self.lines: list[Line] = []
        self.count = 0
        self._slots: dict[Any, Slot] = {}  # by node; and for a weight's snapshot, by node and array
        self._depth = 0
        self.inputs = [self._new_slot(x.node, x) for x in inputs]
        self.result: Any = None

    def __call__(self, primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        if primitive.name in ("Depend", "Load") or not self.is_whole:
            return proceed()
        line = None
        if not hasattr(primitive, "sample") or steady.isdisjoint([primitive.name, type(primitive).__module__]):
            self.give_up()
        elif primitive.random or primitive.writes or any(map(self._varies, tensors_in(inputs))):
            line = self._line(primitive, primitive.signature().bind(inputs, {}))
        self._depth += 1
        try:
            output = proceed()
        finally:
            self._depth -= 1
        if line:
            self.is_whole &= _holds_only(output, (Tensor,))
            line.outputs.append(map_tensors(lambda y: self._new_slot(y.node, y), output))
        return output

    def _line(self, primitive: Primitive, inputs: tuple[Any, ...]) -> Line:
        spelled = []
        for slot, value in zip(primitive.signature().inputs, inputs):
            if slot.name in primitive.writes:
                self.is_whole &= isinstance(value, (Parameter, type(None)))
                spelled.append(value)
                continue
            if not slot.elements and not primitive.writes:  # such as an axis, on which the result's shape may depend
                self.is_whole &= not any(map(self._varies, tensors_in(value)))
            if slot.name == primitive.overwrites and not self._varies(value):
                value = wrap(value.array.copy(order="K"))
            spelled.append(map_tensors(self._spelled, value))
        self.lines.append(Line(primitive, tuple(spelled), []))
        return self.lines[-1]

    def _varies(self, x: Tensor) -> bool:
        return isinstance(x, Parameter) or x.node in self._slots or (x.node, id(x.array)) in self._slots

    def _spelled(self, x: Tensor) -> Tensor:
        if isinstance(x, Parameter):
            return self.note_snapshot(x, x)
        key = x.node if x.node in self._slots else (x.node, id(x.array))
        return self._slots[key] if key in self._slots else wrap(x.frozen())

    def _new_slot(self, key: Node | tuple[Node, int], like: Tensor) -> Slot:
        self._slots[key] = Slot(self.count, like)
        self.count += 1
        return self._slots[key]

    def note_snapshot(self, weight: Parameter, snapshot: Tensor) -> Slot:
        slot = self._new_slot((weight.node, id(snapshot.array)), snapshot)
        self.lines.append(Line(None, (weight,), [slot]))
        return slot

    def note_read(self, x: Tensor) -> None:
        """Python takes the values out of a tensor."""
        if not self._depth and self._varies(x):
            self.is_whole = False

    def note_call(self, function: Any) -> None:
        """The user's code calls something. Our own primitives and cells, and the user's functions, are followed."""
        function = function.__func__ if isinstance(function, MethodType) else getattr(function, "func", function)
        if hasattr(function, "__code__") and not is_library_code(function):
            return
        owner = function if hasattr(function, "__name__") else type(function).__call__
        package = (getattr(owner, "__module__", None) or "builtins").partition(".")[0]
        if package not in _PURE_PACKAGES or owner.__name__ in _WITH_EFFECTS:
            self.is_whole &= hasattr(function, "construct") and isinstance(function, type)  # a layer is made once

    def give_up(self) -> None:
        """Something outside a primitive has an effect."""
        self.is_whole &= self._depth > 0

    def finish(self, result: Any) -> None:
        self.is_whole &= _holds_only(result, (Tensor, *_PLAIN))
        self.result = map_tensors(self._spelled, result) if self.is_whole else None
        self._slots.clear()

    def agrees_with(self, other: Transcript) -> bool:
        """A draw or a counter that Python made, and that nothing reported, shows as another constant."""
        return _are_same((self.lines, self.result), (other.lines, other.result))


def _holds_only(value: Any, kinds: tuple[type, ...]) -> bool:
    if isinstance(value, (tuple, list)):
        return all(_holds_only(item, kinds) for item in value)
    return isinstance(value, kinds)


def _are_same(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if type(a) is not type(b) or isinstance(a, Parameter):
        return False
    if isinstance(a, (tuple, list)):
        return len(a) == len(b) and all(map(_are_same, a, b))
    if isinstance(a, Slot):
        return (a.number, a.array.shape) == (b.number, b.array.shape)
    if isinstance(a, Tensor):
        return _are_same(a.array, b.array)
    if isinstance(a, np.ndarray):
        return a.dtype == b.dtype and np.array_equal(a, b, equal_nan=a.dtype.kind == "f")
    if isinstance(a, Primitive):
        return _are_same([*a.attrs.items()], [*b.attrs.items()])
    return bool(a == b)
