"""Methods whose function or primitive goes by another name."""

from typing import Any

from ...core.registry import op
from ...core.tensor import Tensor
from .. import functional

_FUNCTIONS = {
    "argmax_with_value": "max",
    "argmin_with_value": "min",
    "to_coo": "dense_to_sparse_coo",
    "to_csr": "dense_to_sparse_csr",
    **{f"scatter_{name}": f"tensor_scatter_{name}" for name in ("add", "sub", "mul", "div", "min", "max")},
}

__all__ = ["pow", *_FUNCTIONS]


def __getattr__(name: str) -> Any:
    if name not in _FUNCTIONS:
        raise AttributeError(name)
    return getattr(functional, _FUNCTIONS[name])


def pow(x: Tensor, power: Any) -> Tensor:
    return op.pow(x, power)
