"""`mindspore.boost`: ways to train faster that change the network, the optimizer or the step, and so the numbers."""

from ..core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
