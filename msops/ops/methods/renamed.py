"""Methods whose function or primitive goes by another name."""

from typing import Any

from ...core.registry import op
from ...core.tensor import Tensor
from .. import functional

__all__ = """
    argmax_with_value argmin_with_value pow scatter_add scatter_div scatter_max scatter_min scatter_mul scatter_sub
    to_coo to_csr
""".split()  # noqa: SIM905

argmax_with_value, argmin_with_value = functional.max, functional.min
to_coo, to_csr = functional.dense_to_sparse_coo, functional.dense_to_sparse_csr
scatter_add, scatter_sub = functional.tensor_scatter_add, functional.tensor_scatter_sub
scatter_mul, scatter_div = functional.tensor_scatter_mul, functional.tensor_scatter_div
scatter_min, scatter_max = functional.tensor_scatter_min, functional.tensor_scatter_max


def pow(x: Tensor, power: Any) -> Tensor:
    """x to the given power."""
    return op.pow(x, power)
