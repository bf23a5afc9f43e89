"""Data sets. A pipeline is a tree, with `sources` for leaves and `steps` above them; a row is a tuple of arrays."""

from ..core import namespaces

__getattr__, __dir__ = namespaces.gather(
    __name__,
    ".base",
    ".kinds",
    ".samplers",
    ".iterators",
    ".schema",
    ".callbacks",
    ".steps",
    ".sources",
    ".graphs",
    ".array_graphs",
    ".serialization",
    ".: audio config text transforms vision",
)
