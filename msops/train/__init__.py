"""Training as a whole: Model, callbacks, mixed precision, saving and loading."""

from ..core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
