"""Tensor's methods. One that is not written here is the function of the same name in `functional`."""

from typing import Any

from ..core import dtype as mstype
from ..core.operands import normal_axes
from ..core.registry import op
from ..core.tensor import Tensor
from . import functional


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(functional, name)


def _sides(arguments: tuple[Any, ...]) -> Any:
    """`x.reshape(2, 3)` and `x.reshape((2, 3))` are the same."""
    return arguments[0] if len(arguments) == 1 and isinstance(arguments[0], (tuple, list)) else arguments


def _as_dtype(dtype: Any) -> mstype.DType:
    """Here a Python type or a name means 32 bits."""
    short: dict[Any, mstype.DType] = {
        int: mstype.int32,
        "int": mstype.int32,
        float: mstype.float32,
        "float": mstype.float32,
    }
    found = getattr(mstype, "bool_" if dtype == "bool" else dtype, None) if isinstance(dtype, str) else dtype
    found = short.get(dtype) or (found and mstype.pytype_to_dtype(found))
    if not isinstance(found, mstype.DType):
        raise TypeError(f"{dtype!r} does not name a dtype")
    return found


def dim(x: Tensor) -> int:
    return x.ndim


def astype(x: Tensor, dtype: Any, copy: bool = True) -> Tensor:
    dtype = _as_dtype(dtype)
    return x if dtype is x.dtype and not copy else op.cast(x, dtype)


def copy(x: Tensor) -> Tensor:
    return op.identity(x)


def reshape(x: Tensor, *shape: Any) -> Tensor:
    return op.reshape(x, _sides(shape))


view = reshape


def ravel(x: Tensor) -> Tensor:
    return op.reshape(x, (x.size,))


def flatten(x: Tensor, order: str = "C") -> Tensor:
    if order not in ("C", "F"):
        raise (ValueError if isinstance(order, str) else TypeError)(f"'order' must be 'C' or 'F', but got {order!r}")
    return ravel(x if order == "C" else transpose(x))


def squeeze(x: Tensor, axis: Any = None) -> Tensor:
    return op.Squeeze(() if axis is None else axis)(x)


def transpose(x: Tensor, *axes: Any) -> Tensor:
    return op.transpose(x, tuple(reversed(range(x.ndim))) if axes in ((), (None,)) else _sides(axes))


def swapaxes(x: Tensor, axis1: int, axis2: int) -> Tensor:
    first, second = normal_axes((axis1, axis2), x.ndim)
    return op.transpose(x, [{first: second, second: first}.get(axis, axis) for axis in range(x.ndim)])


def expand_as(x: Tensor, other: Tensor) -> Tensor:
    return op.BroadcastTo(other.shape)(x)


def _reduction(name: str) -> Any:
    def method(x: Tensor, axis: Any = (), keep_dims: bool = False) -> Tensor:
        return getattr(op, name)(keep_dims)(x, () if axis is None else axis)

    return method


all, any, mean = map(_reduction, ["ReduceAll", "ReduceAny", "ReduceMean"])


def sum(x: Tensor, axis: Any = None, dtype: Any = None, keepdims: bool = False, initial: Any = None) -> Tensor:
    x = op.cast(x, mstype.int32) if x.dtype is mstype.bool_ else x
    total = op.ReduceSum(bool(keepdims))(x, () if axis is None else axis)
    total = total if initial is None else total + initial
    return astype(total, dtype or x.dtype, copy=False)
