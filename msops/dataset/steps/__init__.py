"""The steps of a pipeline. Each is made by a method of Dataset."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
