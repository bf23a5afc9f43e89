"""`mindspore.scipy`: factorisations, iterative solvers and minimisers. SciPy computes, and the tape differentiates."""

from ..core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".: linalg optimize sparse")
