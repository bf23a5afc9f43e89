"""The base of the built-in distributions, which state their formulas and little else."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from ....core.random.seed import stream
from ....core.registry import op
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ....ops.functional import sampling
from ..parameters import check_distribution_name, check_greater_zero, check_type
from .base import Distribution

_OF_A_VALUE = ("_prob", "_log_prob", "_cdf", "_log_cdf", "_survival_function", "_log_survival")
_OF_PARAMETERS = ("_mean", "_mode", "_sd", "_var", "_entropy")


class Family(Distribution):
    """A formula gets every parameter as a tensor: `_cdf(x, *own)`, `_kl_loss(*other, *own)`, `_sample(shape, *own)`.

    Each is wrapped to take what MindSpore's did: any of its own parameters may be left to the constructor's.
    """

    positive: ClassVar[tuple[str, ...]] = ()
    valid_dtypes: ClassVar[tuple[mstype.DType, ...]] = mstype.float_type
    takes_scalars = True

    def __init_subclass__(cls) -> None:
        wrappers: dict[str, Any] = {"_kl_loss": _of_another, "_sample": _of_a_shape}
        wrappers |= dict.fromkeys(_OF_A_VALUE, _of_a_value) | dict.fromkeys(_OF_PARAMETERS, _of_parameters)
        if cls.__module__.startswith("msops."):
            for name in wrappers.keys() & vars(cls).keys():
                setattr(cls, name, functools.wraps(vars(cls)[name])(wrappers[name](vars(cls)[name])))

    def __init__(self, seed: int | None, dtype: mstype.DType, name: str, **values: Any) -> None:
        check_type(dtype, self.valid_dtypes, type(self).__name__)
        if not self.takes_scalars and any(isinstance(value, (int, float)) for value in values.values()):
            raise TypeError(f"For '{type(self).__name__}', a parameter cannot be a scalar; give a list of one")
        arguments = {**values, "seed": seed, "dtype": dtype, "name": name, "param_dict": values}
        super().__init__(seed, dtype, name, arguments)
        for key, value in values.items():
            value = self._add_parameter(value, key)
            if value is not None and key in self.positive:
                check_greater_zero(value, key)
            is_a_method = hasattr(Distribution, key)  # Normal's `mean` and `sd`
            setattr(self, f"_{key}_value" if is_a_method else f"_{key}", value)
            if not is_a_method:
                vars(self)[key] = value

    def _get_dist_type(self) -> str:
        return next(cls.__name__ for cls in type(self).__mro__ if cls.__module__.startswith("msops."))

    def _get_dist_args(self, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        given = self._in_order(args, kwargs, "_a")
        return tuple(stored if value is None else value for value, stored in zip(given, self.default_parameters))

    def _cross_entropy(self, dist: str, *args: Any, **kwargs: Any) -> Tensor:
        own = {key: value for key, value in kwargs.items() if not key.endswith("_b")}
        divergence = self.kl_loss(dist, *args, **kwargs)
        return self.entropy(*args[len(self.parameter_names) :], **own) + divergence

    def _in_order(self, args: tuple[Any, ...], kwargs: dict[str, Any], suffix: str) -> list[Any]:
        """One value or None for each parameter. A keyword may end in the suffix, and `probs` was also `probs1`."""
        named = {key.removesuffix(suffix).replace("probs1", "probs"): value for key, value in kwargs.items()}
        rest = self.parameter_names[len(args) :]
        if len(args) > len(self.parameter_names) or named.keys() - {*rest}:
            raise TypeError(f"the parameters of {self.name} are {self.parameter_names}, each given once")
        return [*args, *map(named.get, rest)]

    def _own(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Tensor, ...]:
        values = self._check_param_type(*self._in_order(args, kwargs, "_a"))
        return values if isinstance(values, tuple) else (values,)

    def _operand(self, value: Any, name: str) -> Tensor:
        return op.cast(self.checktensor(value, name), self.parameter_type)

    def normal(self, shape: tuple[int, ...]) -> Tensor:
        """Standard normal values, the ones that `ops.normal` would draw next."""
        return self._as_parameter(sampling.normal(_whole(shape), 0.0, 1.0, self.seed), shape)

    def fractions(self, shape: tuple[int, ...]) -> Tensor:
        """Values above 0 and below 1, the ones that `ops.uniform` would draw next."""
        ends = Tensor(np.finfo(np.float32).tiny), Tensor(1, mstype.float32)
        return self._as_parameter(sampling.uniform(_whole(shape), *ends, self.seed), shape)

    def _as_parameter(self, values: Tensor, shape: tuple[int, ...]) -> Tensor:
        return Tensor(values.frozen()[: math.prod(shape)].reshape(shape), self.parameter_type)

    def drawn(self, method: str, shape: tuple[int, ...], *parameters: Tensor) -> Tensor:
        """Draws by a method of NumPy's generator, where no CPU ran MindSpore's. They are constants to the tape."""
        draw = getattr(stream(self._get_dist_type(), self.seed), method)
        values = draw(*(x.frozen() for x in parameters), size=shape)
        return Tensor(np.asarray(values), self.parameter_type)


def _whole(shape: tuple[int, ...]) -> tuple[int]:
    """An operator draws at least one value."""
    return (max(math.prod(shape), 1),)


Formula = Callable[..., Tensor]


def _of_parameters(formula: Formula) -> Formula:
    return lambda self, *args, **kwargs: formula(self, *self._own(args, kwargs))


def _of_a_value(formula: Formula) -> Formula:
    def method(self: Family, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return formula(self, self._operand(value, "value"), *self._own(args, kwargs))

    return method


def _of_another(formula: Formula) -> Formula:
    def method(self: Family, dist: str, *args: Any, **kwargs: Any) -> Tensor:
        check_distribution_name(dist, self._get_dist_type())
        count = len(self.parameter_names)
        theirs = {key: kwargs.pop(key) for key in list(kwargs) if key.endswith("_b")}
        other = map(self._operand, self._in_order(args[:count], theirs, "_b"), self.parameter_names)
        return formula(self, *other, *self._own(args[count:], kwargs))

    return method


def _of_a_shape(formula: Formula) -> Formula:
    def method(self: Family, shape: tuple[int, ...] = (), *args: Any, **kwargs: Any) -> Tensor:
        own = self._own(args, kwargs)
        return op.cast(formula(self, (*self.checktuple(shape, "shape"), *own[0].shape), *own), self.dtype)

    return method
