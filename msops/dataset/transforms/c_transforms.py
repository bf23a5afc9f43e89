"""The transforms that MindSpore ran in C++, before 1.8 merged the two kinds."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".base", ".columns", ".composition")
