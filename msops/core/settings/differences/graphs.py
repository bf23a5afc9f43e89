"""Differences in tensors and graphs."""

from ..target import Difference, When

PYNATIVE_BY_DEFAULT = Difference(
    "Default mode", When(until="1.2"), then="PyNative", otherwise="Graph", names="Cell Model"
)
FLOAT64_LITERALS = Difference(
    "`Tensor(0.5)`, `Tensor([0.5])`", When(until="1.5"), then="float64", otherwise="float32", names="Tensor(float)"
)
SCALARS_HAVE_GRADIENTS = Difference(
    "A Python scalar input under `get_all`",
    When(until="1.1"),
    then="Has a gradient",
    otherwise="Has no entry",
    names="GradOperation(get_all=)",
)
GRAPHS_RETURN_TENSORS = Difference(
    "A Python scalar returned from a graph",
    When(until="1.3"),
    then="A Tensor",
    otherwise="A scalar",
    names="ms_function",
)
UNSET_ATTRIBUTES_ARE_NONE = Difference(
    "`self.x` in a graph, if it was never set", When(until="1.7"), then="None", otherwise="An error", names="x"
)
CHAINED_ASSIGNMENT_IS_LOST = Difference(
    "`x[0][0] = v` outside a graph", When(until="1.5"), then="No effect", otherwise="Writes through", names=""
)
