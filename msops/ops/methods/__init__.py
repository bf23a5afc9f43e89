"""Tensor's methods. One that these modules do not define is the function of the same name in `functional`."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*", "..functional")
