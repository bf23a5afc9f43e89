"""Scatters and other partial updates as functions, for those whose primitive has attributes."""

from typing import Any

from ...core.editors import described
from ...core.registry import op
from ...core.tensor import Tensor

__all__ = """
    index_add index_fill inplace_add inplace_sub inplace_update scatter_nd_add scatter_nd_div scatter_nd_max
    scatter_nd_min scatter_nd_mul scatter_nd_sub tensor_scatter_elements
""".split()  # noqa: SIM905


def _scatter_nd(rule: str, formula: str):  # type: ignore[no-untyped-def]  # editors infer the parameters
    def scatter(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
        return getattr(op, f"ScatterNd{rule}")(use_locking)(input_x, indices, updates)

    return described(f"x[i] ← {formula} in place, for each tuple of coordinates i and its update u.", scatter)


def _inplace(rule: str, action: str):  # type: ignore[no-untyped-def]
    def update(x: Tensor, v: Tensor, indices: int | tuple[int, ...]) -> Tensor:
        return getattr(op, f"Inplace{rule}")(indices)(x, v)

    return described(f"A copy of x, with v {action} its rows `indices`.", update)


scatter_nd_add = _scatter_nd("Add", "x[i] + u")
scatter_nd_sub = _scatter_nd("Sub", "x[i] − u")
scatter_nd_mul = _scatter_nd("Mul", "x[i] · u")
scatter_nd_div = _scatter_nd("Div", "x[i] / u")
scatter_nd_max = _scatter_nd("Max", "max(x[i], u)")
scatter_nd_min = _scatter_nd("Min", "min(x[i], u)")
inplace_update = _inplace("Update", "in place of")
inplace_add = _inplace("Add", "added to")
inplace_sub = _inplace("Sub", "subtracted from")


def index_add(
    x: Tensor, indices: Tensor, y: Tensor, axis: int, use_lock: bool = True, check_index_bound: bool = True
) -> Tensor:
    """Add the slices of y to those of x at `indices` along an axis, in place."""
    return op.IndexAdd(axis, use_lock, check_index_bound)(x, indices, y)


def index_fill(x: Tensor, dim: Any, index: Tensor, value: Any) -> Tensor:
    """x, with `value` in its slices at `index` along `dim`."""
    return op.IndexFill()(x, dim, index, value if isinstance(value, Tensor) else op.cast(value, op.dtype(x)))


def tensor_scatter_elements(
    input_x: Tensor, indices: Tensor, updates: Tensor, axis: int = 0, reduction: str = "none"
) -> Tensor:
    """The input, with each update put or added at its own place, except that `indices` gives that along `axis`."""
    return op.TensorScatterElements(axis, reduction)(input_x, indices, updates)
