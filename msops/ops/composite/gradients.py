"""GradOperation: from a function to the function that gives its gradients."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...core.checks import checked, describe
from ...core.editors import shown_as
from ...core.settings import context, differences
from ...core.sparse.tensors import Sparse
from ...core.state import quietly, state
from ...core.tape import Node, recording
from ...core.tape.gradients import gradients_of, linked, nodes_of
from ...core.tensor import Tensor, map_tensors
from ...core.tensor import dtype as mstype
from ...core.tensor.dynamic import is_mutable
from ...core.weights.parameter import Parameter
from ...graph.following import in_dialect
from ...graph.memory import is_cell
from ...graph.reuse import Pass, recall
from ...graph.scope import Graphs, graphs_of, run_graph

__all__ = [
    "GradOperation",
    "grad",
    "grad_all",
    "grad_all_with_sens",
    "grad_by_list",
    "grad_by_list_with_sens",
    "grad_with_sens",
]


_SENS_IS_LAST = "with sens_param, the last argument must be the gradient of the output"


class GradOperation:
    """`GradOperation(...)(fn, weights)(*inputs)` gives the gradients of `fn(*inputs)`.

    By default that is the first input's. `get_all` asks for a tuple of every tensor input's, `get_by_list` for one
    of the weights', and both for a pair of the two. With `sens_param`, the last argument is the output's gradient.
    """

    differentiates = True

    @shown_as(lambda self, get_all=False, get_by_list=False, sens_param=False, *old, **old_keywords: None)
    def __init__(self, *args: Any, name: str = "", **flags: bool) -> None:
        if args and isinstance(args[0], str):  # a label, required up to 0.7
            name, args = args[0], args[1:]
        self.name = name
        self._latest: tuple[Any, Any, Graphs] = None, None, Graphs()
        self.get_all, self.get_by_list, self.sens_param = _flags(*args, **flags)

    def __call__(self, fn: Callable[..., Any], weights: Sequence[Parameter] | None = None) -> GradientFunction:
        if not callable(fn):
            raise TypeError(f"GradOperation needs a Cell or a function, but got {describe(fn)}")
        weights = () if weights is None else weights
        if self.get_by_list:
            listed = [weights] if isinstance(weights, Parameter) else weights
            if not isinstance(listed, (tuple, list)) or not all(isinstance(weight, Tensor) for weight in listed):
                raise TypeError(f"with get_by_list, GradOperation needs a ParameterTuple, but got {describe(weights)}")
        return GradientFunction(self, fn, weights if self.get_by_list else ())

    def graphs_for(self, fn: Any, weights: Any) -> Graphs:
        """It kept the graphs of the last function that it was given. Early on, each cell kept its own."""
        if differences.FUNCTIONS_ARE_NOT_KEPT and is_cell(fn):
            return graphs_of(fn)
        if self._latest[0] != fn or self._latest[1] is not weights:
            self._latest = fn, weights, Graphs()
        return self._latest[2]


@checked
def _flags(get_all: bool = False, get_by_list: bool = False, sens_param: bool = False) -> tuple[bool, bool, bool]:
    return get_all, get_by_list, sens_param


class GradientFunction:
    differentiates = True

    def __init__(self, operation: GradOperation, fn: Callable[..., Any], weights: Any) -> None:
        self.operation, self.fn, self.weights = operation, fn, weights
        self._graphs = None if state.graph else operation.graphs_for(fn, weights)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        variant = self.operation, nodes_of(self.weights)
        return in_current_mode(self.fn, self._gradients, args, kwargs, self._graphs, variant)

    def _gradients(self, *args: Any, **kwargs: Any) -> Any:
        sens = None
        if self.operation.sens_param:
            if not args and "sens" not in kwargs:
                raise TypeError(_SENS_IS_LAST)
            args, sens = (args, kwargs.pop("sens")) if "sens" in kwargs else (args[:-1], args[-1])
        forward = recall(self.fn, args, kwargs) or self._recorded(args, kwargs)
        given = (*args, *kwargs.values())
        wanted = self._wanted(forward.inputs, given)
        of_inputs, of_weights = gradients_of((wanted, self.weights), forward.steps, forward.output, sens)
        if sparse := {id(node): x for node, x in zip(forward.inputs, given) if isinstance(x, Sparse)}:
            of_inputs = tuple(
                sparse[id(x)].with_values(dx) if id(x) in sparse else dx for x, dx in zip(wanted, of_inputs)
            )
        if self.operation.get_by_list:
            return (of_inputs, of_weights) if self.operation.get_all else of_weights
        return of_inputs if self.operation.get_all or not of_inputs else of_inputs[0]

    def _recorded(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Pass:
        try:
            return record(self.fn, _scalars_as_tensors(args), kwargs, self.weights)[0]
        except TypeError as error:
            if self.operation.sens_param and "required positional argument" in str(error):
                raise TypeError(f"{error}; {_SENS_IS_LAST}") from error
            raise

    def _wanted(self, inputs: Sequence[Any], given: Sequence[Any]) -> list[Any]:
        """The inputs whose gradients are asked for. A tuple counts if it is `mutable`, or the first and alone."""
        tensors = [
            tuple(x.values()) if isinstance(x, dict) else x
            for x, value in zip(inputs, given)
            if isinstance(x, Node) or (state.graph and is_mutable(value))
        ]
        if self.operation.get_all:
            return tensors
        if self.operation.get_by_list:
            return []
        return [inputs[0]] if inputs and isinstance(inputs[0], (tuple, list)) else tensors[:1]


def in_current_mode(
    fn: Any,
    transformed: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    graphs: Graphs | None = None,
    variant: Any = None,
) -> Any:
    """Call a transform of `fn`. In graph mode that is a graph, even if `fn` is a plain function."""
    if context.in_graph_mode():
        return run_graph(fn, transformed, args, kwargs, graphs, "gradient", variant)
    return quietly(transformed, *args, **kwargs)


def record(
    fn: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], weights: Any = ()
) -> tuple[Pass, Any]:
    """Run `fn` on the tape, with a fresh leaf at each position. Returns the recording and the output."""
    in_use = {weights} if isinstance(weights, Tensor) else {*weights}

    def leaf(x: Tensor) -> Tensor:
        # A parameter stays itself where that is unambiguous, so that the function can still assign to it.
        if isinstance(x, Parameter) and x not in in_use and x not in getattr(fn, "get_parameters", tuple)():
            in_use.add(x)
            return x
        return linked(x)

    args, kwargs = map_tensors(leaf, (args, kwargs))
    inputs = nodes_of((*args, *kwargs.values()))
    with recording() as steps:
        output = in_dialect(fn)(*args, **kwargs)
    return Pass(steps, inputs, output), output


def _scalars_as_tensors(args: tuple[Any, ...]) -> tuple[Any, ...]:
    if not (differences.SCALARS_HAVE_GRADIENTS or context.get_context("grad_for_scalar")):
        return args
    dtypes: dict[type, mstype.DType] = {int: mstype.int64, float: mstype.float32}
    return tuple(Tensor(x, dtypes[type(x)]) if type(x) in dtypes else x for x in args)


# Ready-made up to 0.7.
grad = GradOperation()
grad_all = GradOperation(get_all=True)
grad_by_list = GradOperation(get_by_list=True)
grad_with_sens = GradOperation(sens_param=True)
grad_all_with_sens = GradOperation(get_all=True, sens_param=True)
grad_by_list_with_sens = GradOperation(get_by_list=True, sens_param=True)
