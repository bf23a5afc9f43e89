"""`mindspore.numpy`: NumPy's functions on tensors, 32 bits wide by default. Made of primitives, they differentiate."""

from ..core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
