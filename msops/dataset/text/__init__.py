"""Text transforms: from a string to tokens, and from tokens to numbers."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
