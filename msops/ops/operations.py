"""Every primitive's class, under its name and its old names."""

from ..core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".primitives: [A-Z_]*")
