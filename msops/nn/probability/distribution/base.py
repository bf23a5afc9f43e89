"""Distribution: whichever functions a subclass defines, the others follow from them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ....core.checks import NonNegativeInt, checked
from ....core.editors import described, shown_as
from ....core.registry import op
from ....core.settings import context, differences
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ....graph.following import in_dialect
from ...cell import Cell
from .. import parameters
from ..parameters import CheckTensor, CheckTuple, exp_generic, log_generic

__all__ = ["Distribution"]

# A function that a subclass lacks, from one that it has: (wanted, known, conversion). Earlier rows are preferred.
_CONVERSIONS: list[tuple[str, str, Callable[[Tensor], Tensor]]] = [
    ("prob", "log_prob", exp_generic),
    ("log_prob", "prob", log_generic),
    ("sd", "var", lambda var: op.sqrt(var)),
    ("var", "sd", lambda sd: op.square(sd)),
    ("cdf", "log_cdf", exp_generic),
    ("survival_function", "log_survival", exp_generic),
    ("cdf", "survival_function", lambda p: 1 - p),
    ("survival_function", "cdf", lambda p: 1 - p),
    ("log_cdf", "cdf", log_generic),
    ("log_survival", "survival_function", log_generic),
]
_NARROWED_ON_GPU = {mstype.float64: mstype.float32, mstype.int64: mstype.int32}
_NARROWED_ON_GPU |= dict.fromkeys([mstype.int8, *mstype.uint_type], mstype.int16)


def query(name: str, meaning: str) -> Callable[..., Any]:
    """A method that asks `construct` for the function of this name."""
    return described(meaning, lambda self, *args, **kwargs: self.construct(name, *args, **kwargs))


class Distribution(Cell):
    """A subclass defines some of `_log_prob`, `_cdf`, `_mean`, `_var`, `_entropy`, `_kl_loss`, `_sample` and so on.

    `dist.log_prob(x)` and `dist("log_prob", x)` are the same. A parameter that the constructor did not get comes
    with the call. `param` is the subclass's `dict(locals())`; before 0.7 there was no `seed` ahead of the rest.
    """

    @shown_as(lambda self, seed, dtype, name, param: None)
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()
        if args and isinstance(args[0], mstype.Type):
            param = args[2] if len(args) > 2 else kwargs["param"]
            args = (param.get("seed"), *args)
        self._set_up(*args, **kwargs)

    @checked
    def _set_up(self, seed: NonNegativeInt | None, dtype: Any, name: str, param: dict) -> None:
        self.seed, self.name, self.parameters = seed or 0, name, parameters.public_arguments(param)
        self.device_target, self.context_mode = context.get_context("device_target"), context.get_context("mode")
        self.dtype = _NARROWED_ON_GPU.get(dtype, dtype) if differences.DISTRIBUTIONS_ARE_NARROWED else dtype
        self.checktensor, self.checktuple, self.broadcast = CheckTensor(), CheckTuple(), parameters.broadcast_to
        self._reset_parameters()
        if "distribution" not in self.parameters:
            others = {key: value for key, value in self.parameters.items() if key not in ("seed", "dtype", "name")}
            values = self.parameters.get("param_dict", others)
            self.parameter_type = parameters.set_param_type(values, dtype)
            self._batch_shape = self._broadcast_shape = parameters.batch_shape_of(values.values())
            self._is_scalar_batch = parameters.are_scalars(values.values())

    batch_shape = property(lambda self: self._batch_shape)
    broadcast_shape = property(lambda self: self._broadcast_shape)
    is_scalar_batch = property(lambda self: self._is_scalar_batch)

    prob = query("prob", "The density at a value; for a discrete distribution, its probability.")
    log_prob = query("log_prob", "log `prob`.")
    cdf = query("cdf", "P(X ≤ value).")
    log_cdf = query("log_cdf", "log P(X ≤ value).")
    survival_function = query("survival_function", "P(X > value).")
    log_survival = query("log_survival", "log P(X > value).")
    mean = query("mean", "E[X].")
    mode = query("mode", "The likeliest value.")
    sd = query("sd", "The standard deviation.")
    var = query("var", "E[(X − mean)²].")
    entropy = query("entropy", "−E[log p(X)].")
    kl_loss = query("kl_loss", "E[log p(X) − log q(X)], where q is given by its name and parameters.")
    cross_entropy = query("cross_entropy", "−E[log q(X)], where q is given by its name and parameters.")
    sample = query("sample", "Random draws, of `shape` followed by the batch's shape.")
    get_dist_args = query("get_dist_args", "The parameters.")
    get_dist_type = query("get_dist_type", "The name of the family.")

    def construct(self, name: str, *args: Any, **kwargs: Any) -> Any:
        function = self._function(name, ())
        if function is None:
            raise NotImplementedError(f"{self.name} does not define {name}")
        return function(*args, **kwargs)

    def _function(self, name: str, tried: tuple[str, ...]) -> Callable[..., Any] | None:
        if callable(own := getattr(self, f"_{name}", None)):
            return in_dialect(own)
        for wanted, known, convert in _CONVERSIONS:
            if wanted == name and known not in tried and (source := self._function(known, (*tried, name))):
                return lambda *args, **kwargs: convert(source(*args, **kwargs))
        return None

    def _reset_parameters(self) -> None:
        self.default_parameters: list[Any] = []
        self.parameter_names: list[str] = []

    def _add_parameter(self, value: Any, name: str) -> Any:
        value = None if value is None else parameters.cast_to_tensor(value, self.parameter_type)
        self.default_parameters, self.parameter_names = [*self.default_parameters, value], [*self.parameter_names, name]
        return value

    def _check_value(self, value: Any, name: str) -> Tensor:
        return self.checktensor(value, name)

    def _check_param_type(self, *given: Tensor | None) -> Any:
        """The parameters for one call, the stored ones where None is given, broadcast together."""
        values = []
        for value, name, stored in zip(given, self.parameter_names, self.default_parameters):
            if value is None and stored is None:
                raise TypeError(f"{self.name} needs '{name}', from its constructor or from the call")
            values.append(stored if value is None else self.checktensor(value, name))
        if len({op.dtype(value) for value in values}) > 1:
            raise TypeError(f"the parameters of {self.name} must have one dtype")
        spread = op.BroadcastTo(np.broadcast_shapes(*(value.shape for value in values)))
        values = [spread(op.cast(value, self.parameter_type)) for value in values]
        return values[0] if len(values) == 1 else tuple(values)

    def extend_repr(self) -> str:
        if not self.is_scalar_batch:
            return f"batch_shape = {self.broadcast_shape}"
        return ", ".join(f"{name} = {value}" for name, value in zip(self.parameter_names, self.default_parameters))
