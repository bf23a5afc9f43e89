"""What a primitive takes, read from its kernel's annotations, and how a call's inputs become the kernel's arguments.

All that depends on the inputs' types alone is worked out once for each combination of them, as a `Plan`.
"""

from __future__ import annotations

import inspect
import types
import typing
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Union

import numpy as np

from ..checks import annotations_of, describe, requirement
from ..operands import ANY, INT, Converted, Elements
from ..tensor import Tensor, tensors_in
from ..tensor.half import HALF, SINGLE, converted
from ..tensor.promotion import SCALARS, promote

if TYPE_CHECKING:
    from ..tape.recorder import Recorder
    from . import Primitive

Conversion = Callable[[Any], Any]
_FLOAT64_ADVICE = ". NumPy makes float64 by default, so try Tensor(x, mindspore.float32)"
_UNMARKED = (Tensor, np.ndarray)  # annotations that take a tensor of any dtype


class Input:
    """One input: a tensor, a sequence of tensors, or (without `elements`) a Python value."""

    def __init__(self, name: str, annotation: Any, default: Any) -> None:
        self.name, self.annotation, self.default = name, annotation, default
        options = typing.get_args(annotation) if typing.get_origin(annotation) in (Union, types.UnionType) else ()
        self.optional = len(options) == 2 and options[1] is type(None)
        core = options[0] if self.optional else annotation
        self.is_sequence = typing.get_origin(core) is Sequence
        core = typing.get_args(core)[0] if self.is_sequence else core
        marks = typing.get_args(core)[1:] if typing.get_origin(core) is Annotated else [ANY] * (core in _UNMARKED)
        self.elements = next((mark for mark in marks if isinstance(mark, Elements)), None)
        self._convert = next((mark.convert for mark in marks if isinstance(mark, Converted)), None)
        self._requirement = None if self.elements or self._convert else requirement(annotation)

    @property
    def needs(self) -> str:
        if self.elements:
            return f"a tuple or list, each {self.elements.needs}" if self.is_sequence else self.elements.needs
        return self._requirement.needs if self._requirement else "Python ints"

    def tensors(self, value: Any) -> Sequence[Tensor]:
        """The tensors given for this input, or a TypeError."""
        assert self.elements
        items = value if self.is_sequence else [value]
        if isinstance(items, (tuple, list)) and all(isinstance(item, Tensor) for item in items):
            if not items:
                raise ValueError(f"'{self.name}' must hold at least one tensor")
            if all(item.array.dtype.kind in self.elements.kinds for item in items):
                return items
        advice = "; wrap it in Tensor(...)" if isinstance(value, np.ndarray) else ""
        raise TypeError(f"'{self.name}' must be {self.needs}, but got {describe(value)}{advice}")

    def python_value(self, value: Any) -> Any:
        if self._requirement:
            if isinstance(value, np.ndarray):  # an axis or a count that was computed at run time
                value = value.item() if value.size == 1 else tuple(value.tolist())
            return self._requirement.enforce(self.name, value)
        try:
            return self._convert(value) if self._convert and not (self.optional and value is None) else value
        except TypeError as error:
            raise TypeError(f"in '{self.name}', {error}") from None


class Plan:
    """How to call a kernel on inputs of certain types."""

    def __init__(self) -> None:
        self.is_direct = False  # the kernel takes the inputs as they are
        self.recorder: Recorder | None = None  # made when a call is first recorded
        self.conversions: list[tuple[int, Conversion]] = []
        self.defaults: tuple[Any, ...] = ()
        self.common: np.dtype | None = None  # of the promoted inputs
        self.result: np.dtype | None = None  # of the float results


class Signature:
    def __init__(self, cls: type[Primitive]) -> None:
        self.cls = cls
        function = getattr(cls, "kernel", None) or getattr(cls, "compose", None)
        if function is None:
            raise NotImplementedError(f"{cls.__name__} has no kernel: give it a `kernel` method on NumPy arrays")
        self.parameters = inspect.signature(partial(function, None))
        hints = annotations_of(function)
        self.inputs = [Input(p.name, hints.get(p.name, Tensor), p.default) for p in self.parameters.parameters.values()]
        self.positions = {slot.name: position for position, slot in enumerate(self.inputs)}

    def bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        if not args and kwargs.keys() == self.positions.keys():  # `inspect` takes longer than a small kernel
            return tuple(map(kwargs.__getitem__, self.positions))
        try:
            bound = self.parameters.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"its inputs are ({', '.join(self.positions)}): {error}") from None
        bound.apply_defaults()
        return bound.args

    def plan(self, given: tuple[Any, ...]) -> Plan:
        plan = Plan()
        values = self.bind(given, {})
        plan.defaults = values[len(given) :]
        plan.common = self._common_dtype(values)
        dtypes: list[tuple[Input, np.dtype]] = []
        for position, (slot, value) in enumerate(zip(self.inputs, values)):
            if slot.elements is None:
                if slot.annotation is not Any and type(value) is not slot.annotation:
                    plan.conversions.append((position, slot.python_value))
            elif value is not None or not slot.optional:
                dtype = self._dtype_of(slot, value, plan.common)
                dtypes.append((slot, dtype))
                working = SINGLE if dtype == HALF and self.cls.widens else dtype
                if not isinstance(value, Tensor) or value.array.dtype != working:
                    plan.conversions.append((position, _conversion(value, dtype, working)))
        self._require_agreement(dtypes)
        if self.cls.own_dtype is not True:
            plan.result = next((dtype for _, dtype in dtypes if dtype.kind == "f"), None)
        plan.is_direct = hasattr(self.cls, "kernel") and not plan.conversions and not plan.defaults
        return plan

    def _common_dtype(self, values: tuple[Any, ...]) -> np.dtype | None:
        operands = [values[self.positions[name]] for name in self.cls.promotes]
        if not operands:
            return None
        dtypes = [tensor.array.dtype for tensor in tensors_in(operands)]
        common = promote(dtypes, [type(x) for x in operands if isinstance(x, SCALARS)])
        for name, x in zip(self.cls.promotes, operands):
            if name in self.cls.writes and isinstance(x, Tensor) and x.array.dtype != common:
                raise RuntimeError(f"'{name}' is {x.dtype}, and cannot be widened to {common} in place; cast the rest")
        return common

    def _dtype_of(self, slot: Input, value: Any, common: np.dtype | None) -> np.dtype:
        assert slot.elements
        if slot.name in self.cls.promotes and slot.name not in self.cls.writes:
            assert common is not None
            if isinstance(value, (Tensor, *SCALARS)) and common.kind in slot.elements.kinds:
                return common
            if isinstance(value, SCALARS):
                raise TypeError(f"'{slot.name}' must be {slot.elements.needs}, but the inputs make it {common}")
        first, *others = slot.tensors(value)
        if any(other.array.dtype != first.array.dtype for other in others):
            raise TypeError(f"the tensors of '{slot.name}' must have one dtype")
        return first.array.dtype

    def _require_agreement(self, dtypes: list[tuple[Input, np.dtype]]) -> None:
        """Inputs with one annotation have one dtype, indices apart."""
        first: dict[Elements | None, tuple[Input, np.dtype]] = {}
        for slot, dtype in dtypes:
            if slot.elements is not INT and slot.name not in self.cls.mixes:
                other, expected = first.setdefault(slot.elements, (slot, dtype))
                if dtype != expected:
                    advice = _FLOAT64_ADVICE if np.float64 in (dtype, expected) else ""
                    raise TypeError(f"'{slot.name}' must have the dtype of '{other.name}'; cast one of them{advice}")


def _conversion(value: Any, dtype: np.dtype, working: np.dtype) -> Conversion:
    """To `dtype` first, so that a value is rounded as MindSpore rounded it, and then to the kernel's."""
    if isinstance(value, (tuple, list)):
        return lambda tensors: [converted(tensor.frozen(), working) for tensor in tensors]
    if isinstance(value, SCALARS) and dtype == working and dtype.kind == "f":
        return partial(np.array, dtype=dtype)
    return lambda x: converted(converted(np.asarray(x), dtype), working)
