"""Activation functions as cells."""

import math
from typing import Any

import numpy as np

from ...core.checks import PositiveInt, checked, describe
from ...core.namespaces import lacking
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter
from ..cell import Cell

__all__ = [
    "CELU", "ELU", "GELU", "FastGelu", "HShrink", "HSigmoid", "HSwish", "Hardtanh", "LeakyReLU", "LogSigmoid",
    "LogSoftmax", "Mish", "PReLU", "RReLU", "ReLU", "ReLU6", "SeLU", "SiLU", "Sigmoid", "SoftShrink", "Softmax",
    "Softmin", "Softsign", "Tanh", "Tanhshrink", "Threshold", "get_activation",
]  # fmt: skip


class Activation(Cell):
    """Applies the primitive that has its name, or the one that `_primitive_name` gives.

    The primitive is an attribute with that name in lower case, or with `_attribute_name`.
    """

    _primitive_name = _attribute_name = ""

    def __init__(self) -> None:
        self._set_up()

    def _set_up(self, *attributes: Any) -> None:
        super().__init__()
        base = next(cls for cls in type(self).__mro__ if cls.__module__ == __name__)
        name = self._primitive_name or base.__name__
        self._attribute = self._attribute_name or name.lower()
        setattr(self, self._attribute, getattr(op, name)(*attributes))

    def construct(self, x: Tensor) -> Tensor:
        return getattr(self, self._attribute)(x)


class ReLU(Activation):
    """max(x, 0)."""


class ReLU6(Activation):
    """min(max(x, 0), 6)."""


class LeakyReLU(Cell):
    """x where it is positive, and alpha · x elsewhere."""

    @checked
    def __init__(self, alpha: float = 0.2) -> None:
        super().__init__()
        self.alpha = alpha

    def construct(self, x: Tensor) -> Tensor:
        return op.LeakyReLU(self.alpha)(x)


class PReLU(Cell):
    """x where it is positive, and elsewhere x times a learnt slope for its channel. A negative slope counts as 0."""

    @checked
    def __init__(self, channel: PositiveInt = 1, w: Any = 0.25) -> None:
        super().__init__()
        if not isinstance(w, (float, np.floating, list, Tensor)):
            raise TypeError(f"For 'PReLU', 'w' must be a float, a list or a Tensor, but got {describe(w)}")
        slopes = w if isinstance(w, Tensor) else Tensor(w if isinstance(w, list) else [w] * channel, mstype.float32)
        are_floats = not isinstance(w, list) or all(isinstance(slope, (float, np.floating)) for slope in w)
        if slopes.shape != (channel,) or slopes.dtype not in mstype.float_type or not are_floats:
            raise ValueError(f"For 'PReLU', 'w' must hold a float for each of {channel} channels, not {describe(w)}")
        self.w = Parameter(slopes, name="a")

    def construct(self, x: Tensor) -> Tensor:
        slopes = op.relu(self.w)
        y = op.prelu(x, op.cast(slopes, op.dtype(x)))
        if self.training:
            op.assign(self.w, slopes)
        return y


class RReLU(Cell):
    """x where it is positive, and elsewhere x times a slope drawn from [lower, upper], outside training too."""

    @checked
    def __init__(self, lower: float = 1 / 8, upper: float = 1 / 3) -> None:
        super().__init__()
        if lower > upper:
            raise ValueError(f"For 'RReLU', 'lower' must not exceed 'upper', but got {lower} and {upper}")
        self.lower, self.upper = lower, upper

    def construct(self, x: Tensor) -> Tensor:
        slopes = Tensor(np.random.uniform(self.lower, self.upper, op.shape(x)), x.dtype)
        return op.relu(x) - slopes * op.relu(-x)


class Exponential(Activation):
    def __init__(self, alpha: float = 1.0) -> None:
        self._set_up(alpha)


class ELU(Exponential):
    """x where it is positive, and exp(x) - 1 elsewhere."""

    _primitive_name = "Elu"


class CELU(Exponential):
    """x where it is positive, and alpha · (exp(x / alpha) - 1) elsewhere."""

    _primitive_name = "CeLU"


class SeLU(Activation):
    """An ELU that is scaled to keep mean 0 and variance 1."""


class GELU(Activation):
    """x · Φ(x), where Φ is the normal distribution function, or by default its approximation by tanh."""

    _primitive_name = "GeLU"

    @checked
    def __init__(self, approximate: bool = True) -> None:
        super().__init__()
        self.approximate = approximate

    def construct(self, x: Tensor) -> Tensor:
        return self.gelu(x) if self.approximate else 0.5 * x * (1 + op.Erf()(x / math.sqrt(2)))


class FastGelu(Activation):
    """x · sigmoid(1.702 x)."""

    _attribute_name = "fast_gelu"


class Mish(Activation):
    """x · tanh(softplus(x))."""


class Sigmoid(Activation):
    """1 / (1 + exp(-x))."""


class LogSigmoid(Cell):
    """log(sigmoid(x))."""

    def construct(self, x: Tensor) -> Tensor:
        return -op.Softplus()(op.neg(x))


class SiLU(Activation):
    """x · sigmoid(x)."""

    _primitive_name = "Sigmoid"

    def construct(self, x: Tensor) -> Tensor:
        return self.sigmoid(x) * x


class HSigmoid(Activation):
    """relu6(x + 3) / 6."""


class HSwish(Activation):
    """x · relu6(x + 3) / 6."""


class Tanh(Activation):
    """The hyperbolic tangent."""


class Tanhshrink(Activation):
    """x - tanh(x)."""

    _primitive_name = "Tanh"

    def construct(self, x: Tensor) -> Tensor:
        return op.sub(x, self.tanh(x))


class Hardtanh(Cell):
    """x, clipped to [min_val, max_val]."""

    @checked
    def __init__(self, min_val: float = -1.0, max_val: float = 1.0) -> None:
        super().__init__()
        if min_val > max_val:
            raise ValueError(f"For 'Hardtanh', 'min_val' must not exceed 'max_val', but got {min_val} and {max_val}")
        self.min_val, self.max_val = min_val, max_val

    @checked
    def construct(self, x: Tensor) -> Tensor:
        return op.minimum(op.maximum(x, self.min_val), self.max_val)


class Softsign(Activation):
    """x / (1 + |x|)."""


class Shrink(Activation):
    def __init__(self, lambd: float = 0.5) -> None:
        self._set_up(lambd)


class HShrink(Shrink):
    """x where |x| > lambd, and 0 elsewhere."""


class SoftShrink(Shrink):
    """x, moved towards 0 by lambd, but not past it."""


class Threshold(Cell):
    """x where it exceeds the threshold, and `value` elsewhere."""

    @checked
    def __init__(self, threshold: float, value: float) -> None:
        super().__init__()
        self.threshold, self.value = threshold, value

    def construct(self, input_x: Tensor) -> Tensor:
        return op.select(op.gt(input_x, self.threshold), input_x, op.fill(input_x.dtype, (), self.value))


class AlongAxis(Activation):
    def __init__(self, axis: int = -1) -> None:
        self._set_up(axis)


class Softmax(AlongAxis):
    """exp(x) / Σ exp(x), along an axis."""


class LogSoftmax(AlongAxis):
    """x - log Σ exp(x), along an axis."""

    _attribute_name = "log_softmax"


class Softmin(AlongAxis):
    """The softmax of -x."""

    _primitive_name = "Softmax"

    def construct(self, x: Tensor) -> Tensor:
        return self.softmax(op.neg(x))


_activation = {title.lower(): globals()[title] for title in __all__ if title[0].isupper()}
_activation["fast_gelu"] = _activation.pop("fastgelu")


def get_activation(name: str | None, prim_name: str | None = None) -> Cell | None:
    """A new activation cell from its name in lower case, such as "relu"."""
    if name and name not in _activation:
        raise KeyError(lacking(f"{prim_name or 'nn'} activation", name, _activation))
    return _activation[name]() if name else None


def as_activation(activation: Any) -> Cell | Primitive | None:
    """What a layer's `activation` argument means."""
    if not isinstance(activation, (str, Cell, Primitive, type(None))):
        raise TypeError(f"'activation' must be a name, a Cell or a Primitive, but got {describe(activation)}")
    return get_activation(activation) if isinstance(activation, str) else activation
