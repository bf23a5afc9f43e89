"""The built-in bijectors."""

from typing import Any

from ....core.checks import checked
from ....core.registry import op
from ....core.tensor import Tensor
from ..parameters import check_greater_equal_zero, check_greater_zero
from .base import Bijector

__all__ = ["Exp", "GumbelCDF", "Invert", "PowerTransform", "ScalarAffine", "Softplus"]


class Elementwise(Bijector):
    """A subclass gives the map, its inverse and the log of its slope, as functions of a value and the parameters."""

    def __init__(self, name: str, is_linear: bool = False, **values: Any) -> None:
        super().__init__(is_linear, name=name, param={**values, "name": name, "param_dict": values})
        for key, value in values.items():
            setattr(self, key, self._add_parameter(value, key))

    def _operands(self, value: Tensor) -> list[Tensor]:
        value = self._check_value_dtype(value)
        return [value, *(self.cast_param_by_value(value, parameter) for parameter in self.default_parameters)]

    def _forward(self, x: Tensor) -> Tensor:
        return self.apply(*self._operands(x))

    def _inverse(self, y: Tensor) -> Tensor:
        return self.undo(*self._operands(y))

    def _forward_log_jacobian(self, x: Tensor) -> Tensor:
        return self.log_slope(*self._operands(x))

    def _inverse_log_jacobian(self, y: Tensor) -> Tensor:
        return -self._forward_log_jacobian(self._inverse(y))


class ScalarAffine(Elementwise):
    """scale · x + shift."""

    def __init__(self, scale: Any = 1.0, shift: Any = 0.0, name: str = "ScalarAffine") -> None:
        super().__init__(name, is_linear=True, scale=scale, shift=shift)

    def apply(self, x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
        return scale * x + shift

    def undo(self, y: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
        return (y - shift) / scale

    def log_slope(self, x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
        return op.log(abs(scale))


class PowerTransform(Elementwise):
    """(1 + power · x)^(1 / power), which is exp(x) at power 0."""

    def __init__(self, power: Any = 0.0, name: str = "PowerTransform") -> None:
        super().__init__(name, power=power)
        check_greater_equal_zero(self.power, "power")

    @staticmethod
    def _log_of_result(x: Tensor, power: Tensor) -> Tensor:
        return op.select(power == 0, x, op.log1p(power * x) / op.select(power == 0, 1, power))

    def apply(self, x: Tensor, power: Tensor) -> Tensor:
        return op.exp(self._log_of_result(x, power))

    def undo(self, y: Tensor, power: Tensor) -> Tensor:
        return op.select(power == 0, op.log(y), op.expm1(power * op.log(y)) / op.select(power == 0, 1, power))

    def log_slope(self, x: Tensor, power: Tensor) -> Tensor:
        return (1 - power) * self._log_of_result(x, power)


class Exp(PowerTransform):
    """exp(x)."""

    def __init__(self, name: str = "Exp") -> None:
        super().__init__(name=name)


class Softplus(Elementwise):
    """log(1 + exp(sharpness · x)) / sharpness."""

    def __init__(self, sharpness: Any = 1.0, name: str = "Softplus") -> None:
        super().__init__(name, sharpness=sharpness)

    def apply(self, x: Tensor, sharpness: Tensor) -> Tensor:
        return op.Softplus()(sharpness * x) / sharpness

    def undo(self, y: Tensor, sharpness: Tensor) -> Tensor:
        return y + op.log(-op.expm1(-sharpness * y)) / sharpness

    def log_slope(self, x: Tensor, sharpness: Tensor) -> Tensor:
        return -op.Softplus()(-sharpness * x)


class GumbelCDF(Elementwise):
    """exp(-exp(-(x - loc) / scale))."""

    def __init__(self, loc: Any = 0.0, scale: Any = 1.0, name: str = "GumbelCDF") -> None:
        super().__init__(name, loc=loc, scale=scale)
        check_greater_zero(self.scale, "scale")

    def apply(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return op.exp(-op.exp((loc - x) / scale))

    def undo(self, y: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return loc - scale * op.log(-op.log(y))

    def log_slope(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        z = (x - loc) / scale
        return -z - op.exp(-z) - op.log(scale)


class Invert(Bijector):
    """Another bijector, backwards."""

    @checked
    def __init__(self, bijector: Bijector, name: str = "") -> None:
        name = name or f"Invert{bijector.name}"
        arguments = {"bijector": bijector, "name": name}
        super().__init__(bijector.is_constant_jacobian, bijector.is_injective, name, bijector.dtype, arguments)
        self._bijector = bijector
        self._batch_shape, self._is_scalar_batch = bijector.batch_shape, bijector.is_scalar_batch

    bijector = property(lambda self: self._bijector)

    def construct(self, name: str, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        direction, opposite = ("forward", "inverse") if name.startswith("forward") else ("inverse", "forward")
        return self.bijector(name.replace(direction, opposite), value, *args, **kwargs)
