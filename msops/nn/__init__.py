"""Cell, and everything that is made of cells."""

from ..core import namespaces

__getattr__, __dir__ = namespaces.gather(
    __name__,
    ".cell",
    ".layers",
    ".losses",
    ".optim",
    ".wrappers",
    ".metrics",
    ".quantisation",
    ".transformer",
    ".: transformer probability optim",
)
