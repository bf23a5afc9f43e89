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
    "`self.x` in a graph, if it was never set", When(until="1.8"), then="None", otherwise="An error", names="Cell"
)
CHAINED_ASSIGNMENT_IS_LOST = Difference(
    "`x[0][0] = v` outside a graph", When(until="1.5"), then="No effect", otherwise="Writes through", names="Tensor"
)
FUNCTIONS_ARE_NOT_KEPT = Difference(
    "What keeps the graph of an `ms_function`, and of a cell's gradient",
    When(until="1.4"),
    then="Nothing; the cell",
    otherwise="The function; the `GradOperation`",
    names="ms_function GradOperation",
)
LATER_PASS_HIDES_EARLIER = Difference(
    "`a(x)`, `b(x)` and then `grad(a)(x)` in PyNative mode, if both have `set_grad`",
    When(since="1.5"),
    then="Runs `a` again, as `grad(b)` then does `b`",
    otherwise="Uses the first run",
    names=".set_grad",
)
UNUSED_WORK_IS_DROPPED = Difference(
    "`y = f(x)` in a graph that never reads `y`", When(until="1.1"), then="Does not run", otherwise="Runs", names="Cell"
)
STATISTICS_ARE_NO_EFFECT = Difference(
    "Batch statistics in a graph, if a call is unused or equals another",
    When(until="1.5"),
    then="Do not move for it",
    otherwise="Move",
    names="BatchNorm1d BatchNorm2d BatchNorm",
)
EQUAL_DRAWS_ARE_MERGED = Difference(
    "Equal calls of a random operator in one graph",
    When(until="1.1"),
    then="Share their numbers",
    otherwise="Each draws",
    names="StandardNormal normal UniformReal uniform",
)
EQUAL_DROPOUTS_ARE_MERGED = Difference(
    "Equal dropouts of one tensor in one graph",
    When(on="CPU GPU"),
    When(since="1.2", on="Ascend"),
    then="Share a mask",
    otherwise="Each draws",
    names="Dropout",
)
