"""Cells that wrap a network: with its loss, or in a whole training step."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
