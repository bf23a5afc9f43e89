"""One step of an optimizer for one weight, in place."""

from typing import Any

from ...core.operands import Array, Floats, require_shape
from ...core.primitive import Primitive
from ...core.sampling import Call, Draw


class Update(Primitive, family=True):
    """Every input is promoted to the dtype of the weight, and a hyperparameter may be a Python number."""

    blocks_gradient = True

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "kernel" in vars(cls) and "promotes" not in vars(cls):
            cls.promotes = cls.kernel.__code__.co_varnames[1 : cls.kernel.__code__.co_argcount]


def require_alike(weight: Array, **others: Array) -> None:
    for name, other in others.items():
        require_shape(name, other, weight.shape)


class ApplyMomentum(Update):
    """accumulation ← momentum · accumulation + g;  variable ← variable - learning_rate · accumulation.

    With Nesterov's rule the step is g + momentum · accumulation. `gradient_scale` was never read, so it must be 1.
    """

    writes = ("variable", "accumulation")

    def __init__(self, use_nesterov: bool = False, use_locking: bool = False, gradient_scale: float = 1.0) -> None:
        if gradient_scale != 1:
            raise ValueError("For 'ApplyMomentum', 'gradient_scale' had no effect in MindSpore; scale the gradient")
        self.use_nesterov, self.use_locking, self.gradient_scale = use_nesterov, use_locking, gradient_scale

    def kernel(
        self, variable: Floats, accumulation: Floats, learning_rate: Floats, gradient: Floats, momentum: Floats
    ) -> Array:
        require_alike(variable, accumulation=accumulation, gradient=gradient)
        learning_rate, momentum = learning_rate.item(), momentum.item()
        accumulation *= momentum
        accumulation += gradient
        variable -= learning_rate * (gradient + momentum * accumulation if self.use_nesterov else accumulation)
        return variable

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape()
        variable, accumulation, gradient = (draw.floats(shape) for _ in range(3))
        return Call(variable, accumulation, draw.number(0, 1), gradient, draw.number(0, 1), use_nesterov=draw.boolean())
