"""Probability distributions."""

from ....core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
