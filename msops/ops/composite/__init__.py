"""Functions that take functions: gradients, and maps over tuples."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
