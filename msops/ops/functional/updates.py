"""Scatters and other partial updates as functions, for those whose primitive has attributes."""

from collections.abc import Callable
from typing import Any

from ...core.registry import op
from ...core.tensor import Tensor

__all__ = """
    index_add index_fill inplace_add inplace_sub inplace_update scatter_nd_add scatter_nd_div scatter_nd_max
    scatter_nd_min scatter_nd_mul scatter_nd_sub tensor_scatter_elements
""".split()  # noqa: SIM905


def _scatter_nd(rule: str) -> Callable[..., Tensor]:
    def scatter(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
        return getattr(op, f"ScatterNd{rule}")(use_locking)(input_x, indices, updates)

    return scatter


def _inplace(rule: str) -> Callable[..., Tensor]:
    def update(x: Tensor, v: Tensor, indices: int | tuple[int, ...]) -> Tensor:
        return getattr(op, f"Inplace{rule}")(indices)(x, v)

    return update


scatter_nd_add, scatter_nd_sub, scatter_nd_mul = map(_scatter_nd, ["Add", "Sub", "Mul"])
scatter_nd_div, scatter_nd_max, scatter_nd_min = map(_scatter_nd, ["Div", "Max", "Min"])
inplace_update, inplace_add, inplace_sub = map(_inplace, ["Update", "Add", "Sub"])


def index_add(
    x: Tensor, indices: Tensor, y: Tensor, axis: int, use_lock: bool = True, check_index_bound: bool = True
) -> Tensor:
    return op.IndexAdd(axis, use_lock, check_index_bound)(x, indices, y)


def index_fill(x: Tensor, dim: Any, index: Tensor, value: Any) -> Tensor:
    return op.IndexFill()(x, dim, index, value if isinstance(value, Tensor) else op.cast(value, op.dtype(x)))


def tensor_scatter_elements(
    input_x: Tensor, indices: Tensor, updates: Tensor, axis: int = 0, reduction: str = "none"
) -> Tensor:
    return op.TensorScatterElements(axis, reduction)(input_x, indices, updates)
