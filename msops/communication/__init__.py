"""Ranks, groups and collectives on arrays."""

from ..core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".management")
