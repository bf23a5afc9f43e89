"""What Model calls at each moment of training and evaluation."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
