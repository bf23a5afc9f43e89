"""Operators that leave values as they are, and act on gradients."""

from collections.abc import Callable
from typing import Any

from ....core.operands import Array
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.tape.gradients import with_gradient
from ....core.tensor import Tensor, map_tensors
from ....graph.following import in_dialect
from .steering import Statement


class Passthrough(Primitive, family=True):
    widens = False

    def __call__(self, x: Any) -> Any:  # type: ignore[override]
        return map_tensors(super().__call__, x)  # each tensor of a tuple takes the path by itself

    def kernel(self, x: Array) -> Array:
        return x

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape()))


class Identity(Passthrough, aliases=["IdentityN"], functions=["identity"]):
    """x itself."""

    def grad(self, dout: Tensor) -> Tensor:
        return dout


class StopGradient(Passthrough, functions=["stop_gradient"]):
    """x, or a tuple of tensors, as a constant."""

    blocks_gradient = True


@attributes
class InsertGradientOf(Statement):
    """x itself. On the way back, its whole gradient is replaced by `f(gradient)`."""

    f: Callable[..., Any]

    def run(self, x: Any) -> Any:
        hook = in_dialect(self.f)
        return with_gradient(x, (x,), lambda x, out, dout: (hook(dout),), "InsertGradientOf's function", is_hook=True)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape()), f=Identity())


@attributes
class HookBackward(Statement):
    """x itself. On the way back `hook_fn` sees its gradient, in a tuple, and may return another.

    `cell_id` is only a label.
    """

    hook_fn: Callable[..., Any]
    cell_id: str = ""

    def run(self, x: Any) -> Any:
        hook = in_dialect(self.hook_fn)

        def bprop(*arguments: Any) -> Any:
            gradients = arguments[-1:]
            replacement = hook(gradients)
            return gradients if replacement is None else replacement

        return with_gradient(x, (x,), bprop, "HookBackward's function", is_hook=True)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape()), hook_fn=Identity())
