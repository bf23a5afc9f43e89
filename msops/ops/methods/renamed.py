"""Methods whose function or primitive goes by another name, or takes other arguments."""

from typing import Any

from ...core.registry import op
from ...core.tensor import Tensor
from .. import functional

__all__ = """
    addmv addr argmax_with_value argmin_with_value pow scatter_add scatter_div scatter_max scatter_min scatter_mul
    scatter_sub to_coo to_csr
""".split()  # noqa: SIM905

argmax_with_value, argmin_with_value = functional.max, functional.min
to_coo, to_csr = functional.dense_to_sparse_coo, functional.dense_to_sparse_csr
scatter_add, scatter_sub = functional.tensor_scatter_add, functional.tensor_scatter_sub
scatter_mul, scatter_div = functional.tensor_scatter_mul, functional.tensor_scatter_div
scatter_min, scatter_max = functional.tensor_scatter_min, functional.tensor_scatter_max


def pow(x: Tensor, power: Any) -> Tensor:
    """x to the given power."""
    return op.pow(x, power)


def addmv(x: Tensor, mat: Tensor, vec: Tensor, beta: float = 1, alpha: float = 1) -> Tensor:
    """x + mv(mat, vec). For other factors, use `ops.addmv`."""
    _require_ones("addmv", beta, alpha)
    return functional.addmv(x, mat, vec)


def addr(x: Tensor, vec1: Tensor, vec2: Tensor, beta: float = 1, alpha: float = 1) -> Tensor:
    """x + outer(vec1, vec2). For other factors, use `ops.addr`."""
    _require_ones("addr", beta, alpha)
    return functional.addr(x, vec1, vec2)


def _require_ones(name: str, beta: float, alpha: float) -> None:
    if (beta, alpha) != (1, 1):
        raise ValueError(f"MindSpore's Tensor.{name} ignored 'beta' and 'alpha': leave them out, or call ops.{name}")
