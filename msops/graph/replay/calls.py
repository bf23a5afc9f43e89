"""A transcript's lines as calls on arrays. What the call path would work out for each is settled here, once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ...core.primitive import Primitive
from ...core.tensor import Tensor, map_tensors, tensors_in, wrap
from ...core.tensor.dtype import DType
from ...core.tensor.half import HALF, SINGLE, converted, rounded_wide
from ...core.tuning.attaching import shortcuts
from ...core.weights.parameter import Parameter
from .merging import VIEWS
from .transcript import Line, Slot

Values = list[Any]
Conversion = Callable[[Any], Any]

_NEAR = 16  # calls, for which the float32 copy of a float16 array is kept


@dataclass
class Call:
    function: Callable[..., Any]
    sources: list[int]  # the places of its arguments
    target: int | slice  # where its result goes, or its results
    dtype: np.dtype | None = None  # that the result must be given, if it may come in another
    has_effect: bool = False
    takes_all: bool = False  # the whole list of values, in which it finds its sources
    spent: list[int] = field(default_factory=list)  # places that nothing later reads


class Calls:
    """The values of a run stand in one list: first the slots, then constants and what lies between two kernels."""

    def __init__(self, lines: list[Line], slots: int) -> None:
        self.start: Values = [None] * slots
        self.calls: list[Call] = []
        self._halves = _Halves(self)
        self._converted: dict[tuple[int, Conversion], int] = {}
        for line in lines:
            first = min(numbers_in(line.outputs), default=0)
            if line.primitive is None:
                self.calls.append(Call(line.inputs[0].frozen, [], first))
            elif _is_direct(line.primitive, line):
                self._add_kernel(line.primitive, line)
            else:
                results = slice(first, first + len(tensors_in(line.outputs)))
                call = Call(_on_tensors, numbers_in(line.inputs), results, None, _has_effect(line.primitive), True)
                call.function = partial(_on_tensors, line.primitive, line.inputs, call.spent)
                self.calls.append(call)

    def place(self, value: Any = None) -> int:
        self.start.append(value)
        return len(self.start) - 1

    def result_of(self, function: Callable[..., Any], *sources: int) -> int:
        self.calls.append(Call(function, [*sources], target := self.place()))
        return target

    def _add_kernel(self, primitive: Primitive, line: Line) -> None:
        self._halves.start_call()
        conversions = dict(primitive.signature().plan(line.inputs).conversions)
        sources = [self._source(x, conversions.get(position)) for position, x in enumerate(line.inputs)]
        kernel, (output,) = _kernel(primitive, line.inputs), line.outputs
        if primitive.writes:
            kernel = partial(_writing, kernel, primitive.written_positions(line.inputs))
        if primitive.name == "Cast" and (line.inputs[0].array.dtype, output.array.dtype) == (HALF, SINGLE):
            self.calls.append(Call(np.copy, [self._halves.wide(sources[0])], output.number))
        elif primitive.name == "Cast" and (line.inputs[0].array.dtype, output.array.dtype) == (SINGLE, HALF):
            self._settle(sources[0], output, is_rounded=True)
        elif isinstance(output, Slot) and not (primitive.widens and output.array.dtype == HALF):
            self.calls.append(Call(kernel, sources, output.number, output.array.dtype, _has_effect(primitive)))
            if primitive.name in VIEWS:
                self._halves.note_view(output.number, kernel, sources)
        else:
            raw = [self.place() for _ in tensors_in(output)]
            target = raw[0] if isinstance(output, Slot) else slice(raw[0], raw[-1] + 1)
            self.calls.append(Call(kernel, sources, target, None, _has_effect(primitive)))
            for place, slot in zip(raw, tensors_in(output)):
                self._settle(place, slot, primitive.widens and not primitive.own_dtype)

    def _settle(self, raw: int, slot: Any, is_rounded: bool) -> None:
        self.calls.append(Call(_same, [raw], slot.number, slot.array.dtype))
        if is_rounded and slot.array.dtype == HALF:
            self._halves.note_rounding(slot.number, raw)

    def _source(self, x: Any, convert: Conversion | None) -> int:
        """The place of an input, as the kernel takes it."""
        if convert and isinstance(x, (tuple, list)) and numbers_in(x):
            dtype = convert([wrap(np.empty(0, x[0].array.dtype))])[0].dtype
            as_wanted = None if dtype == x[0].array.dtype else partial(converted, dtype=dtype)
            return self.result_of(_listed, *[self._source(item, as_wanted) for item in x])
        if not isinstance(x, Slot):
            value = x.array if type(x) is Tensor else x
            return self.place(convert(value) if convert else value)
        if convert is None:
            return x.number
        if x.array.dtype == HALF and x.array.size > 1 and convert(np.empty(0, HALF)).dtype == SINGLE:
            return self._halves.wide(x.number)
        if x.array.size > 1 or (x.number, convert) not in self._converted:  # every weight's update has the same rate
            self._converted[x.number, convert] = self.result_of(convert, x.number)
        return self._converted[x.number, convert]


class _Halves:
    """A kernel's float32 result is rounded to float16, and widened again for the next kernel. Here that one takes it
    rounded but still in float32. The float16 array is then dead work, unless something else reads it."""

    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._recipes: dict[int, Callable[[], int]] = {}
        self._roots: dict[int, int] = {}  # of each view
        self._made: dict[int, int] = {}
        self._copies: dict[int, tuple[int, int]] = {}  # where each is, and after how many calls it was made
        self._taken: set[int] = set()  # by the present call

    def start_call(self) -> None:
        self._taken.clear()

    def note_rounding(self, place: int, raw: int) -> None:
        self._recipes[place] = lambda: self._calls.result_of(rounded_wide, raw)

    def note_view(self, place: int, kernel: Callable[..., Any], sources: list[int]) -> None:
        source, *others = sources
        if source in self._recipes:
            self._roots[place] = self._roots.get(source, source)
            self._recipes[place] = lambda: self._calls.result_of(kernel, self._by_recipe(source), *others)

    def wide(self, place: int) -> int:
        """The place of this float16 array's values in float32."""
        found = self._by_recipe(place) if place in self._recipes else self._copy(place)
        root = self._roots.get(place, place)
        if root in self._taken:  # BLAS would notice the shared memory in x · xᵀ, and sum in another order
            return self._calls.result_of(np.copy, found)
        self._taken.add(root)
        return found

    def _by_recipe(self, place: int) -> int:
        if place not in self._made:
            self._made[place] = self._recipes[place]()
        return self._made[place]

    def _copy(self, place: int) -> int:
        now = len(self._calls.calls)
        if place not in self._copies or now > self._copies[place][1] + _NEAR:
            self._copies[place] = self._calls.result_of(partial(converted, dtype=SINGLE), place), now
        return self._copies[place][0]


def _is_direct(primitive: Primitive, line: Line) -> bool:
    """Whether there is no more to a call than its conversions, its kernel and its writes."""
    if primitive.overwrites or not line.inputs or not hasattr(primitive, "kernel") or not tensors_in(line.outputs):
        return False
    if primitive.name == "Cast" and not isinstance(line.inputs[1], DType):  # its call path takes other spellings too
        return False
    (output,), signature = line.outputs, primitive.signature()
    if not isinstance(output, Slot) and not all(isinstance(y, Slot) for y in output):
        return False
    if dict(signature.plan(line.inputs).conversions).keys() & primitive.written_positions(line.inputs):
        return False
    return all(
        isinstance(x, Slot) or slot.is_sequence or not numbers_in(x) for slot, x in zip(signature.inputs, line.inputs)
    )


def _has_effect(primitive: Primitive) -> bool:
    return bool(primitive.writes or primitive.random)


def _kernel(primitive: Primitive, inputs: tuple[Any, ...]) -> Callable[..., Any]:
    choose = shortcuts.get(getattr(primitive.kernel, "__func__", None))
    shapes = [x.array.shape if isinstance(x, Tensor) else () for x in inputs]
    return (choose and choose(primitive, *shapes)) or primitive.kernel


def _writing(kernel: Callable[..., Any], positions: Sequence[int], *inputs: Any) -> Any:
    arguments = list(inputs)
    for position in positions:
        inputs[position].writable()
    for position in positions:
        arguments[position] = inputs[position].array
    result = kernel(*arguments)
    for position in positions:
        inputs[position].rebind(arguments[position])
    return result


def _on_tensors(primitive: Primitive, inputs: tuple[Any, ...], spent: list[int], values: Values) -> list[np.ndarray]:
    tensors = filled(inputs, values)
    for place in spent:
        values[place] = None
    if primitive.overwrites:
        tensors[primitive.signature().positions[primitive.overwrites]].writable()
    return [y.array for y in tensors_in(primitive._apply(tensors))]


def filled(spelled: Any, values: Values) -> Any:
    """With a tensor for each slot, and a new one for each constant."""

    def tensor(x: Tensor) -> Tensor:
        return x if isinstance(x, Parameter) else wrap(values[x.number] if isinstance(x, Slot) else x.array)

    return map_tensors(tensor, spelled)


def numbers_in(spelled: Any) -> list[int]:
    """Of its slots."""
    return [x.number for x in tensors_in(spelled) if isinstance(x, Slot)]


def _same(x: Any) -> Any:
    return x


def _listed(*items: Any) -> list[Any]:
    return [*items]
