"""Users' own primitives, in the ways that MindSpore offered. They run as Python, and bring their own gradient."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core import registry
from ..core.primitive import Primitive
from ..core.state import changed, note_effect, state
from ..core.tape import recording
from ..core.tape.gradients import with_gradient
from ..core.tensor import Tensor, map_tensors, tensors_in
from ..core.tensor import dtype as mstype
from ..graph import constexpr
from ..graph.following import in_dialect

__all__ = [
    "Custom",
    "Primitive",
    "PrimitiveWithCheck",
    "PrimitiveWithInfer",
    "PyFunc",
    "ReduceOp",
    "bprop_getters",
    "constexpr",
    "get_bprop_fn",
    "get_vm_impl_fn",
    "prim_attr_register",
    "vm_impl_registry",
]


class ReduceOp:
    """How a collective combines the values of all ranks."""

    SUM, MAX, MIN, PROD = "sum", "max", "min", "prod"


class Registry(dict[str, Callable[[Any], Any]]):
    """By a primitive's name, a function that makes something for an instance of it."""

    def register(self, prim: type | Primitive | str) -> Callable[[Any], Any]:
        """A decorator, which enters its function for this primitive or name."""

        def enter(getter: Callable[[Any], Any]) -> Callable[[Any], Any]:
            self[prim if isinstance(prim, str) else prim.name] = getter  # type: ignore[union-attr]
            if self is bprop_getters:
                _prefer_users_gradient(registry.find(prim) if isinstance(prim, str) else prim)
            return getter

        return enter

    def made_for(self, primitive: Primitive | str) -> Any:
        """What the function that was entered for this primitive makes of it, or None."""
        name = primitive if isinstance(primitive, str) else primitive.name
        return self[name](primitive) if name in self else None


bprop_getters, vm_impl_registry = Registry(), Registry()
get_vm_impl_fn = vm_impl_registry.made_for


def get_bprop_fn(primitive: Any) -> Callable[..., Any] | None:
    """The user's `bprop(*inputs, out, dout)` for a primitive."""
    return primitive.get_bprop() if hasattr(primitive, "get_bprop") else bprop_getters.made_for(primitive)


def _prefer_users_gradient(prim: Any) -> None:
    """Make a built-in primitive look for a registered bprop, as a user's own always does."""
    cls: Any = type(prim) if isinstance(prim, Primitive) else prim
    if isinstance(cls, type) and not issubclass(cls, PrimitiveWithInfer):
        cls.__call__ = _with_users_gradient(cls.__call__)  # type: ignore[method-assign]


def _with_users_gradient(call: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(call)
    def recorded(self: Primitive, *inputs: Any, **named: Any) -> Any:
        note_effect()
        if state.tape is None:
            return call(self, *inputs, **named)
        if bprop := get_bprop_fn(self):
            with changed(tape=None):
                output = call(self, *inputs, **named)
            return with_gradient(output, inputs, in_dialect(bprop), f"the bprop of {self.name}")
        with recording() as steps:
            output = call(self, *inputs, **named)
        hands_on_inputs = state.graph is None and {*tensors_in(output)} <= {*tensors_in(inputs)}
        if steps or hands_on_inputs:  # the tape already links its outputs to its inputs
            return output
        return with_gradient(output, inputs, functools.partial(_no_gradient, self.name), self.name)

    return recorded


def _no_gradient(name: str, *_: Any) -> None:
    raise RuntimeError(f"{name} has no gradient; give it one with @bprop_getters.register({name})")


def prim_attr_register(init: Callable[..., None]) -> Callable[..., None]:
    """Make each argument of a primitive's `__init__` an attribute."""

    @functools.wraps(init)
    def storing(self: Primitive, *args: Any, **kwargs: Any) -> None:
        bound = inspect.signature(init).bind(self, *args, **kwargs)
        bound.apply_defaults()
        vars(self).update(list(bound.arguments.items())[1:])
        init(self, *args, **kwargs)

    return storing


class PrimitiveWithInfer(Primitive, family=True):
    """Its values come from its own `__call__`, `vm_impl` or `infer_value`, from `vm_impl_registry`, or else from
    the built-in primitive of its name: MindSpore found kernels by name.

    `infer_shape` and `infer_dtype` are called for their checks. A kernel that was written for a device cannot run.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "__call__" in vars(cls):
            cls.__call__ = _with_users_gradient(cls.__call__)  # type: ignore[method-assign]

    @_with_users_gradient
    def __call__(self, *inputs: Any) -> Any:  # type: ignore[override]
        inferred = self._inferred(inputs)
        for compute in getattr(self, "vm_impl", None), get_vm_impl_fn(self), getattr(self, "infer_value", None):
            if compute and (output := compute(*inputs)) is not None:
                return Tensor(output) if isinstance(output, np.ndarray) else output
        if built_in := self._namesake():
            return built_in(*inputs)
        if state.compiling and inferred is not None:
            return inferred
        raise NotImplementedError(f"{self.name} has no kernel that Python can run; give it a `vm_impl` method")

    def _namesake(self) -> Primitive | None:
        """The built-in primitive of this name, if it takes the same attributes."""
        cls = registry.find(self.name)
        if not (isinstance(cls, type) and issubclass(cls, Primitive)) or issubclass(cls, PrimitiveWithInfer):
            return None
        declared, taken = ({*inspect.signature(kind).parameters} - {"name"} for kind in (type(self), cls))
        if not declared <= taken & {*vars(self)}:
            return None
        return cls(**{name: value for name, value in vars(self).items() if name in taken})

    def _inferred(self, inputs: tuple[Any, ...]) -> Any:
        """Run the primitive's checks. While compiling, give zeros of the shapes and dtypes that it promises."""
        if hasattr(self, "__infer__"):  # MindSpore then called none of the others
            return None

        def ask(method: str, facts: list[Any]) -> Any:
            return getattr(self, method)(*facts) if hasattr(self, method) else None

        shapes, dtypes = list(map(shapes_of, inputs)), list(map(types_of, inputs))
        ask("check_shape", shapes)
        ask("check_dtype", dtypes)
        shape, dtype = ask("infer_shape", shapes), ask("infer_dtype", dtypes)
        return _zeros(shape, dtype) if state.compiling and shape is not None and dtype is not None else None


PrimitiveWithCheck = PrimitiveWithInfer


def shapes_of(value: Any) -> Any:
    return map_tensors(lambda x: list(x.shape), value) if tensors_in(value) else []


def types_of(value: Any) -> Any:
    return map_tensors(mstype.get_py_obj_dtype, value) if tensors_in(value) else mstype.get_py_obj_dtype(value)


def _zeros(shape: Any, dtype: Any) -> Any:
    if isinstance(dtype, (tuple, list)):
        return tuple(map(_zeros, shape, dtype))
    return Tensor(np.zeros(shape), getattr(dtype, "element", dtype))


def _declared(setting: Any, facts: Sequence[Any]) -> Any:
    """A shape or a dtype, which may be given as a function of those of the inputs."""
    return setting(*facts) if inspect.isroutine(setting) else setting


def _as_declared(value: Any, shape: Sequence[int] | None, dtype: Any) -> Tensor:
    value = np.asarray(value)
    if shape is None or min(shape, default=0) < 0:  # a negative side was unknown until the call
        return Tensor(value, dtype)
    if value.size != math.prod(shape):
        raise ValueError(f"a value has shape {value.shape}, but {tuple(shape)} was declared")
    return Tensor(value.reshape(shape), dtype)


class PyFunc(PrimitiveWithInfer, family=True):
    """Calls a function on the arrays of a tuple of tensors, and gives a tuple of the declared dtypes and shapes.

    Each input takes its declared shape, and with () is a Python number. `stateful` was for the compiler.
    """

    def __init__(
        self,
        fn: Callable[..., Any],
        in_types: Any,
        in_shapes: Any,
        out_types: Any,
        out_shapes: Any,
        stateful: bool = True,
    ) -> None:
        self.fn, self.in_types, self.in_shapes, self.stateful = fn, in_types, in_shapes, stateful
        self.out_types, self.out_shapes = out_types, out_shapes

    def vm_impl(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        given = zip(tensors_in(inputs), self.in_types, self.in_shapes)
        arrays = [_as_declared(x.frozen(), shape, dtype).frozen() for x, dtype, shape in given]
        result = self.fn(*[array if array.ndim else array.item() for array in arrays])
        if not self.out_types:
            return (Tensor([0], mstype.int32),)
        results = zip(result if isinstance(result, tuple) else [result], self.out_types, self.out_shapes, strict=True)
        return tuple(_as_declared(value, shape, dtype) for value, dtype, shape in results)


class Custom(PrimitiveWithInfer, family=True):
    """A function on NumPy arrays as an operator. Of MindSpore's kinds of function, "pyfunc" and "hybrid" can run.

    Its results take `out_shape` and `out_dtype`. `reg_info` chose among a device's kernels, and changes nothing.
    """

    def __init__(
        self,
        func: Any,
        out_shape: Any = None,
        out_dtype: Any = None,
        func_type: str = "hybrid",
        bprop: Callable[..., Any] | None = None,
        reg_info: Any = None,
    ) -> None:
        if func_type != "pyfunc" and not hasattr(func, "ms_kernel_flag"):
            runnable = "func_type='pyfunc' and functions under @ms_kernel"
            raise NotImplementedError(f"For 'Custom', msops can run {runnable}, but not this {func_type!r} function")
        self.func, self.bprop, self.reg_info = func, bprop, reg_info
        self.out_shape, self.out_dtype = out_shape, out_dtype

    def get_bprop(self) -> Callable[..., Any] | None:
        return self.bprop

    def vm_impl(self, *inputs: Tensor) -> Any:
        result = self.func(*map_tensors(lambda x: x.frozen().copy(), inputs))
        shape = _declared(self.out_shape, map_tensors(lambda x: list(x.shape), inputs))
        dtype = _declared(self.out_dtype, map_tensors(lambda x: x.dtype, inputs))
        if not isinstance(result, tuple):
            return _as_declared(result, shape, dtype)
        unsaid = [None] * len(result)
        return tuple(_as_declared(*output) for output in zip(result, shape or unsaid, dtype or unsaid, strict=True))
