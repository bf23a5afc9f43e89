"""Primitive: an operator declared once, and the one path that every call of it takes."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from .. import registry
from ..checks import checked, describe
from ..editors import OwnSignature, shows_inputs
from ..kinship import Kin
from ..registry import op
from ..state import changed, quietly, state
from ..tape.recorder import Recorder
from ..tape.rules import Gradient
from ..tensor import Tensor, map_tensors, wrap
from ..tensor.half import as_result, converted
from ..tuning.attaching import tune
from .fields import attributes as attributes
from .legacy_attributes import Attributes, ByName
from .signature import Plan, Signature

if TYPE_CHECKING:
    from ..sampling import Call, Draw

_ARRAY = np.ndarray
_MISUSES = (TypeError, ValueError, IndexError, NotImplementedError, RuntimeError, OverflowError)


class Primitive(Attributes, metaclass=Kin):
    """An operator. A subclass has its attributes in `__init__`, and these methods:

    - `kernel` computes on arrays. Its annotations say what it takes (see `operands`).
    - `grad_<input>`, or one `grad` for all inputs, computes on tensors. Its parameters say what it reads (see `rules`).
    - `compose` is the same function written in other primitives, and stands in for either of the above.
    - `sample` draws a valid call, from which tests are generated (see `sampling`).
    """

    #: Names for the results. One name may stand for a tuple of any length.
    outputs: tuple[str, ...] = ("out",)
    #: Inputs that are converted to their common dtype, and may be Python numbers.
    promotes: tuple[str, ...] = ()
    #: Inputs that need not have the dtype of the others with their annotation.
    mixes: tuple[str, ...] = ()
    #: Inputs that the kernel changes in place.
    writes: tuple[str, ...] = ()
    #: An input whose array the kernel takes over for its result. The caller must be the only one to hold it.
    overwrites = ""
    #: Whether the kernel sees float16 as float32. One that only moves or compares values need not.
    widens = True
    #: Float results get the dtype of the first float input, except the outputs named here (True for all).
    own_dtype: bool | tuple[str, ...] = ()
    #: Whether every gradient is zero. Otherwise a primitive without rules raises when a gradient must pass.
    blocks_gradient = False
    #: Float inputs to which MindSpore gave no gradient, although the result depends on them.
    constants: tuple[str, ...] = ()
    #: Whether the gradient is knowingly not the derivative, as with a straight-through estimator.
    surrogate_gradient = False
    #: The orders of derivative that are exact. It is 1 where the gradient is a result, and counts as a constant.
    differentiable_order = 2
    #: Whether equal calls give different results.
    random = False
    #: Whether a `to_float` cell casts weights and constants on their way in. Written inputs are never cast.
    follows_precision = True

    kernel: Any
    compose: Any
    sample: Callable[[Draw], Call]
    name = "Primitive"
    __signature__ = OwnSignature()
    _is_registered = False
    _plans: ClassVar[dict[tuple[Any, ...], Plan]] = {}

    def __init_subclass__(
        cls, family: bool = False, aliases: Iterable[str] = (), functions: Iterable[str] = ()
    ) -> None:
        """Ours are registered, unless they are the base of a `family`. A user's is, if it asks for further names."""
        cls.name, cls._plans = cls.__name__, {}
        is_ours = cls.__module__.startswith("msops.")
        cls._is_registered = is_ours and not family
        is_legacy = not (is_ours or hasattr(cls, "kernel") or hasattr(cls, "compose"))  # MindSpore checked nothing
        if "__init__" in vars(cls) and not hasattr(cls.__init__, "__wrapped__") and not is_legacy:
            setattr(cls, "__init__", checked(cls.__init__))  # noqa: B010  (an assignment would hide it from Jedi)
        if cls._is_registered:
            registry.enter(cls, aliases, functions)
        elif aliases or functions:
            registry.register(cls, aliases, functions)

    @classmethod
    def _is_public(cls) -> bool:
        return cls._is_registered

    def __init__(self, name: str | None = None) -> None:
        """Only a user's primitive takes a name. Ours take their attributes, if they have any."""
        if name is not None and hasattr(self, "sample"):
            raise TypeError(f"{self.name} has no attributes, but got {describe(name)}; call it as {self.name}()(...)")
        if name:
            self.name = name
            if type(self) is Primitive:
                self._twin = ByName(name)

    @shows_inputs
    def __call__(self, *inputs: Any, **named: Any) -> Any:
        if self._twin is not None:
            return self._twin(*inputs, **named)
        if not state.running:
            return quietly(Primitive.__call__, self, *inputs, **named)
        if named:
            inputs = self._bind(inputs, named)
        if state.precision is not None and self.follows_precision:
            inputs = self._in_precision(inputs)
        if state.observers:
            proceed = functools.partial(self._apply, inputs)
            for observer in state.observers:
                proceed = functools.partial(observer, self, inputs, proceed)
            return proceed()
        return self._apply(inputs)

    def _apply(self, inputs: tuple[Any, ...]) -> Any:
        """Unwrap, promote, run the kernel, record."""
        try:
            written = self.writes and self._claim_written(inputs)
            values: list[Any] = []
            types: tuple[Any, ...] = ()
            for x in inputs:
                if isinstance(x, Tensor):
                    x = x.frozen() if x.lent else x.array
                    types += (x.dtype,)
                else:
                    types += (_sequence_type(x) if isinstance(x, (tuple, list)) else type(x),)
                values.append(x)
            plan = self._plans.get(types) or self._plans.setdefault(types, self.signature().plan(inputs))
            if plan.is_direct:
                result = self.kernel(*values)
            else:
                inputs += plan.defaults
                values += plan.defaults
                for position, convert in plan.conversions:
                    values[position] = convert(values[position])
                result = self.kernel(*values) if hasattr(self, "kernel") else self._composed(values)
        except _MISUSES as error:
            raise self._explained(error, inputs) from None

        is_ready = type(result) is _ARRAY and result.dtype is plan.result
        output = wrap(result) if is_ready else self._wrapped(result, plan)
        if (tape := state.tape) is not None and not self.blocks_gradient:
            if plan.recorder is None:
                plan.recorder = Recorder(self.gradient(), inputs, plan.common)
            tape.append(plan.recorder.step(self, inputs, output))
        if written:
            for position in written:
                inputs[position].rebind(converted(values[position], inputs[position].array.dtype))
        return output

    @classmethod
    @functools.cache
    def signature(cls) -> Signature:
        tune(cls)
        return Signature(cls)

    @classmethod
    @functools.cache
    def gradient(cls) -> Gradient:
        return Gradient(cls)

    def _bind(self, inputs: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        try:
            return self.signature().bind(inputs, named)
        except TypeError as error:
            raise self._explained(error, inputs) from None

    def _in_precision(self, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        def cast(x: Tensor) -> Tensor:
            return op.cast(x, state.precision) if x.stored and x.array.dtype.kind == "f" else x

        written = self.written_positions(inputs)
        return tuple([x if position in written else map_tensors(cast, x) for position, x in enumerate(inputs)])

    def written_positions(self, inputs: tuple[Any, ...]) -> list[int]:
        positions = [self.signature().positions[name] for name in self.writes]
        return [position for position in positions if position < len(inputs) and isinstance(inputs[position], Tensor)]

    def _claim_written(self, inputs: tuple[Any, ...]) -> list[int]:
        positions = self.written_positions(inputs)
        for position in positions:
            inputs[position].writable()
        return positions

    def _composed(self, values: list[Any]) -> Any:
        with changed(tape=None, observers=(), precision=None):
            return map_tensors(Tensor.frozen, self.compose(*_wrap_all(values, None)))

    def _wrapped(self, result: Any, plan: Plan) -> Any:
        if isinstance(self.own_dtype, tuple) and self.own_dtype:
            dtypes = [None if name in self.own_dtype else plan.result for name in self.outputs]
            return tuple(map(_wrap_all, result, dtypes))
        return _wrap_all(result, plan.result)

    def _explained(self, error: Exception, inputs: tuple[Any, ...]) -> Exception:
        """The same complaint, naming the operator and its inputs. So a kernel need state only the cause."""
        cause = "the shapes do not broadcast" if "could not be broadcast" in str(error) else error
        kind = next(kind for kind in _MISUSES if isinstance(error, kind))
        return kind(f"For '{self.name}' on {describe(inputs)}: {cause}").with_traceback(error.__traceback__)

    def __repr__(self) -> str:
        declared = inspect.signature(type(self).__init__).parameters
        attributes = ", ".join(f"{name}={value}" for name, value in self.attrs.items() if name in declared)
        return f"Prim[{self.name}]" + (f"<{attributes}>" if attributes else "")


def _sequence_type(items: Sequence[Any]) -> Any:
    if items and not isinstance(items[0], Tensor):
        return type(items)
    return len(items), frozenset([item.array.dtype if isinstance(item, Tensor) else None for item in items])


def _wrap_all(result: Any, dtype: np.dtype | None) -> Any:
    """Tensors for the arrays in a kernel's result, with floats rounded to `dtype`."""
    if isinstance(result, (np.ndarray, np.generic)):
        result = np.asarray(result)
        return wrap(as_result(result, dtype) if dtype is not None and result.dtype.kind == "f" else result)
    if isinstance(result, (tuple, list)):
        return tuple([_wrap_all(item, dtype) for item in result])
    return result
