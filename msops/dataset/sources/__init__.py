"""Where rows come from, a file for each family."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*")
