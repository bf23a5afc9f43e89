"""Turning the arguments of a distribution or a bijector into tensors. Users' subclasses import these by name."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core.checks import describe
from ...core.editors import described
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter

__all__ = """
    CheckTensor CheckTuple broadcast_to cast_to_tensor check_distribution_name check_greater check_greater_equal_zero
    check_greater_zero check_prob check_rank check_sum_equal_one check_type clamp_probs convert_to_batch erf_generic
    exp_generic expm1_generic log1p_generic log_generic set_param_type
""".split()  # noqa: SIM905


def public_arguments(param: dict[str, Any] | None) -> dict[str, Any]:
    """A constructor's arguments, from its `dict(locals())`."""
    return {name: value for name, value in (param or {}).items() if name not in ("self", "param") and name[0] != "_"}


def batch_shape_of(values: Iterable[Any]) -> tuple[int, ...] | None:
    """The shape to which the values broadcast; or None while one of them is missing."""
    shapes = [None if value is None else cast_to_tensor(value).shape for value in values]
    return None if None in shapes else np.broadcast_shapes(*shapes)  # type: ignore[arg-type]


def are_scalars(values: Iterable[Any]) -> bool:
    return all(isinstance(value, (int, float, type(None))) for value in values)


def set_param_type(args: dict[str, Any], hint_type: mstype.DType | None) -> mstype.DType:
    """The dtype that the arrays among the arguments share, or else the hint. float32 serves for ints and float64."""
    dtypes = {mstype.pytype_to_dtype(value.dtype) for value in args.values() if hasattr(value, "dtype")}
    if len(dtypes) > 1:
        raise TypeError(f"{' and '.join(args)} must have one dtype, but have {sorted(map(str, dtypes))}")
    if dtypes:
        return mstype.float16 if mstype.float16 in dtypes else mstype.float32
    return hint_type if hint_type in mstype.float_type and hint_type else mstype.float32


def cast_to_tensor(t: Any, hint_type: mstype.DType = mstype.float32) -> Tensor:
    """A Parameter stays itself, so that it can be trained."""
    if t is None:
        raise ValueError("a parameter of a distribution is missing")
    if isinstance(t, bool) or not isinstance(t, (Tensor, np.ndarray, np.number, list, int, float)):
        raise TypeError(f"a parameter must be a number, a list, an array or a tensor, but got {describe(t)}")
    if isinstance(t, Tensor):
        return t if isinstance(t, Parameter) else op.cast(t, hint_type)
    return Tensor(t, hint_type)


def convert_to_batch(t: Any, batch_shape: tuple[int, ...], required_type: mstype.DType) -> Tensor:
    """Before 0.7, parameters were stored at the shape of the batch, and a scalar as a vector of one."""
    if isinstance(t, Parameter):
        return t
    return Tensor(np.broadcast_to(cast_to_tensor(t, required_type).frozen(), batch_shape or (1,)))


def _require(holds: Any, message: str) -> None:
    if not np.all(holds):
        raise ValueError(message)


def check_greater_zero(value: Any, name: str) -> None:
    """Require value > 0 everywhere."""
    _require(cast_to_tensor(value).frozen() > 0, f"{name} must be above 0")


def check_greater_equal_zero(value: Any, name: str) -> None:
    """Require value ≥ 0 everywhere."""
    _require(cast_to_tensor(value).frozen() >= 0, f"{name} must be 0 or more")


def check_greater(a: Any, b: Any, name_a: str, name_b: str) -> None:
    """Require a < b everywhere, unless one of them is a Parameter."""
    if not isinstance(a, Parameter) and not isinstance(b, Parameter):
        _require(cast_to_tensor(a).frozen() < cast_to_tensor(b).frozen(), f"{name_a} must be below {name_b}")


def check_prob(p: Any) -> None:
    """Require 0 < p < 1 everywhere."""
    _require(abs(cast_to_tensor(p, mstype.float64).frozen() - 0.5) < 0.5, "a probability must be above 0 and below 1")


def check_rank(probs: Any) -> None:
    """Require at least one axis."""
    _require(cast_to_tensor(probs).ndim, "the probabilities of categories must have an axis")


def check_sum_equal_one(probs: Any) -> None:
    """Require sums of 1 along the last axis."""
    values = cast_to_tensor(probs).frozen()
    _require(abs(values.sum(-1) - 1) <= 8 * np.finfo(values.dtype).eps, "the probabilities of categories must sum to 1")


def check_type(data_type: Any, value_type: Iterable[Any], name: str) -> None:
    """Require one of the dtypes in `value_type`."""
    if data_type not in value_type:
        raise TypeError(f"For '{name}', 'dtype' must be one of {list(value_type)}, but got {data_type!r}")


def check_distribution_name(name: Any, expected_name: str) -> None:
    """Refuse another kind of distribution than the one expected."""
    _require(name == expected_name, f"the other distribution must be {expected_name!r}, but is {name!r}")


class CheckTensor:
    """Called with a value and its name, it gives the value back if that is a Tensor."""

    kind: type = Tensor

    def __call__(self, x: Any, name: str) -> Any:
        if not isinstance(x, self.kind):
            raise TypeError(f"'{name}' must be a {self.kind.__name__}, but got {describe(x)}")
        return x


class CheckTuple(CheckTensor):
    """`CheckTensor` for tuples."""

    kind = tuple


def _as_float(x: Tensor) -> Tensor:
    return x if x.dtype in mstype.float_type else op.cast(x, mstype.float32)


def _generic(name: str) -> Any:
    return described(f"{name}(x), of integers too.", lambda x: getattr(op, name)(_as_float(x)))


exp_generic, expm1_generic, erf_generic = map(_generic, ["exp", "expm1", "erf"])
log_generic, log1p_generic = map(_generic, ["log", "log1p"])


def broadcast_to(x: Tensor, target: Tensor) -> Tensor:
    """x, broadcast to the shape of `target`."""
    return op.BroadcastTo(target.shape)(x)


def clamp_probs(probs: Tensor) -> Tensor:
    """Away from 0 and 1, whose logarithms are infinite."""
    margin = float(np.finfo(probs.array.dtype).eps)
    return op.minimum(op.maximum(probs, margin), 1 - margin)
