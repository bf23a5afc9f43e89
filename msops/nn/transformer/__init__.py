"""The blocks of a transformer. Their sizes are fixed when they are made, and they multiply in float16."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
