"""Differences in random numbers."""

from ..target import Difference, When

NORMAL_DRAWS_FROM_NUMPY = Difference(
    "The `Normal` initializer", When(until="1.0"), then="Draws from `np.random`", otherwise="Does not", names="Normal"
)
INITIALIZERS_DRAW_FROM_NUMPY = Difference(
    "Other initializers",
    When(until="1.7"),
    then="Draw from `np.random`",
    otherwise="Take a seed from it",
    names="common.initializer",
)
