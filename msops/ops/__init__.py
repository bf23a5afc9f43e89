"""Primitives, their functional forms, and the functions that transform functions."""

from ..core import namespaces

__getattr__, __dir__ = namespaces.gather(
    __name__, ".custom", ".operations", ".functional", ".composite", ".: composite functional operations"
)
