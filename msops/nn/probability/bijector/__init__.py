"""Invertible maps, which turn one distribution into another."""

from ....core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
