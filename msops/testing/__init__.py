"""Property-based tests of operators: strategies, gradient checks, and the properties that every primitive has."""

from ..core import namespaces

__getattr__, __dir__ = namespaces.gather(
    __name__, ".backends", ".cases", ".custom", ".gradients", ".operators", ".reports", ".strategies"
)
