"""What lets editors and `help` show the real parameters of a call that takes `*args`. No call passes through it."""

from __future__ import annotations

import inspect
import types
import typing
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, cast, overload

from .checks import Function

TYPE_CHECKING = False  # Pyright takes anything of this name for true, whereas Jedi believes only `typing`'s

if typing.TYPE_CHECKING:
    Inputs = ParamSpec("Inputs")

    class _HasKernel(Protocol[Inputs]):
        def kernel(self, *args: Inputs.args, **kwargs: Inputs.kwargs) -> Any: ...

    class _Composes(Protocol[Inputs]):
        def compose(self, *args: Inputs.args, **kwargs: Inputs.kwargs) -> Any: ...

    class _Constructs(Protocol[Inputs]):
        def construct(self, *args: Inputs.args, **kwargs: Inputs.kwargs) -> Any: ...

    @overload
    def _call(self: _Constructs[Inputs], *args: Inputs.args, **kwargs: Inputs.kwargs) -> Any: ...
    @overload
    def _call(self: _HasKernel[Inputs], *args: Inputs.args, **kwargs: Inputs.kwargs) -> Any: ...
    @overload
    def _call(self: _Composes[Inputs], *args: Inputs.args, **kwargs: Inputs.kwargs) -> Any: ...
    @overload
    def _call(self: object, *inputs: Any, **named: Any) -> Any: ...  # a tensor is welcome where a kernel says array
    def _call(self: Any, *inputs: Any, **named: Any) -> Any: ...

    class _Forwarded:
        def __get__(self, instance, owner):  # type: ignore[no-untyped-def]
            for method in instance.construct, instance.kernel, instance.compose, instance.run:
                return method


def shows_inputs(call):  # type: ignore[no-untyped-def]  # editors must infer the result
    """Decorates `__call__`, which then appears with the parameters of `construct`, `kernel` or `compose`."""
    if TYPE_CHECKING:
        return _call
    if typing.TYPE_CHECKING:
        return _Forwarded()
    return call


def shown_as(model: Function) -> Callable[[Callable[..., Any]], Function]:
    """Give the parameters of `model` to a function that must sort out its own arguments."""

    def decorate(function: Callable[..., Any]) -> Function:
        vars(function)["__signature__"] = inspect.signature(model)
        return cast(Function, function)

    return decorate


def described(meaning: str, function: Function) -> Function:
    """Give a docstring to a function that no `def` has made."""
    function.__doc__ = meaning
    return function


class OwnSignature:
    """As `__signature__`: a class shows its `__init__` even if it has a `__new__`, and a primitive shows its inputs."""

    def __get__(self, instance: Any, owner: Any) -> inspect.Signature | None:
        if instance is None:
            init = owner.__init__
            return inspect.Signature() if init is object.__init__ else inspect.signature(types.MethodType(init, owner))
        methods = (getattr(instance, name) for name in ("kernel", "compose", "run") if hasattr(owner, name))
        if method := next(methods, None):  # its annotations speak of arrays, where the caller gives tensors
            return inspect.Signature(
                [x.replace(annotation=x.empty) for x in inspect.signature(method).parameters.values()]
            )
        return None
