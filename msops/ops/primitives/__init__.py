"""The primitives, a package for each family. Declaring one registers it, and the index says which module does."""

from ...core.registry import Primitives

__getattr__ = Primitives(__name__)
__dir__ = __getattr__.names
