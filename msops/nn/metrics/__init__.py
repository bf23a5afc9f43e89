"""Metrics: figures that are gathered batch by batch, in NumPy."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
