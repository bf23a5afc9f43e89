"""Transforms for columns of any kind, and the base of the vision and text transforms."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".base", ".columns", ".composition", ".: c_transforms py_transforms")
