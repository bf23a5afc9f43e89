"""Solvers that need only a matrix's product with a vector."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".: linalg", ".linalg")
