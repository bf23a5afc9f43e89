"""`mindspore.mindrecord`: writing and reading MindRecord files row by row, and converting other formats."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
