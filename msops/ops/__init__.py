"""Primitives, their functional forms, and the functions that transform functions."""

from ..core import namespaces
from . import tuned  # noqa: F401  (its table says what to attach to each primitive)

__getattr__, __dir__ = namespaces.gather(
    __name__, ".custom", ".kernels", ".operations", ".functional", ".composite", ".: composite functional operations"
)
