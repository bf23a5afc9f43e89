"""The function transforms of 1.5 to 1.10, on the same tape as GradOperation."""

from collections.abc import Callable
from typing import Any

from ...core.checks import NonNegativeInt, checked
from ...core.registry import op
from ...core.tape import recording
from ...core.tape.gradients import gradients_of
from ...core.tensor import Tensor, map_tensors
from ...graph.following import in_dialect
from ...graph.scope import Graphs
from ..composite.gradients import GradOperation, in_current_mode, record

__all__ = ["grad", "grad_all_parameters", "grad_first_parameter", "jvp", "linearize", "value_and_grad", "vjp"]

Position = NonNegativeInt | tuple[NonNegativeInt, ...] | None
grad_all_parameters, grad_first_parameter = GradOperation(get_all=True), GradOperation()


@checked
def value_and_grad(
    fn: Callable[..., Any], grad_position: Position = 0, weights: Any = None, has_aux: bool = False
) -> Callable[..., Any]:
    """A function that gives `(output, gradients)`: of the inputs at `grad_position`, of `weights`, or a pair of both.

    With `has_aux`, only the first output is differentiated.
    """
    return _differentiated(fn, grad_position, weights, has_aux)


@checked
def _differentiated(
    fn: Callable[..., Any], grad_position: Position, weights: Any, has_aux: bool, sens_param: bool = False
) -> Callable[..., Any]:
    if grad_position is None and weights is None:
        raise ValueError("one of 'grad_position' and 'weights' must be given")
    positions = (grad_position,) if isinstance(grad_position, int) else grad_position or ()

    def run(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        args, sens = (args[:-1], args[-1]) if sens_param else (args, None)
        forward, output = record(fn, args, kwargs, () if weights is None else weights)
        if has_aux and not (isinstance(output, tuple) and len(output) > 1):
            raise ValueError("with 'has_aux', the function must return more than one output")
        if max(positions, default=-1) >= len(forward.inputs):
            raise IndexError(f"'grad_position' is {grad_position}, but there are {len(forward.inputs)} inputs")
        leaves = [forward.inputs[position] for position in positions], weights
        of_inputs, of_weights = gradients_of(leaves, forward.steps, output[0] if has_aux else output, sens)
        if len(positions) == 1:
            of_inputs = of_inputs[0]
        if weights is None:
            return output, of_inputs
        return output, (of_inputs, of_weights) if positions else of_weights

    graphs = Graphs()
    return lambda *args, **kwargs: in_current_mode(fn, run, args, kwargs, graphs)


def grad(
    fn: Callable[..., Any],
    grad_position: Any = 0,
    weights: Any = None,
    has_aux: bool = False,
    *,
    grad_first_param: bool | None = None,
    sens_param: bool = False,
) -> Callable[..., Any]:
    """Like `value_and_grad`, without the value. With `has_aux` it gives `(gradients, the other outputs)`.

    With `sens_param`, the third argument in 1.6 and 1.7, the last input is the gradient of the output.
    """
    if isinstance(grad_position, bool) or grad_first_param is not None:  # the form of 1.5
        return (grad_first_parameter if grad_position or grad_first_param else grad_all_parameters)(fn)
    if isinstance(weights, bool):
        weights, sens_param = None, weights
    both = _differentiated(fn, grad_position, weights, has_aux, sens_param)

    def gradients(*args: Any, **kwargs: Any) -> Any:
        output, found = both(*args, **kwargs)
        return (found, output[1:]) if has_aux else found

    return gradients


@checked
def vjp(fn: Callable[..., Any], inputs: Tensor | tuple | list, v: Any) -> tuple[Any, Any]:
    """The output, and v times the Jacobian."""

    def run(*args: Any) -> tuple[Any, Any]:
        forward, output = record(fn, args, {})
        if isinstance(output, Tensor) and isinstance(v, (tuple, list)):
            raise TypeError("there is one output, so 'v' must be one tensor and not a tuple")
        found = gradients_of(forward.inputs, forward.steps, output, v)
        return output, found if isinstance(inputs, (tuple, list)) else found[0]

    return in_current_mode(fn, run, _several(inputs), {})


@checked
def jvp(fn: Callable[..., Any], inputs: Tensor | tuple | list, v: Any) -> tuple[Any, Any]:
    """The output, and the Jacobian times v. The backward pass is linear in its seed, so its own gradient is that."""

    def run(*args: Any) -> tuple[Any, Any]:
        forward, output = record(fn, args, {})
        seeds = map_tensors(op.ones_like, output)
        with recording() as backward_steps:
            pulled = gradients_of(forward.inputs, forward.steps, output, seeds)
        return output, gradients_of(seeds, backward_steps, pulled, _several(v))

    return in_current_mode(fn, run, _several(inputs), {})


def linearize(fn: Callable[..., Any], inputs: Any) -> tuple[Any, Callable[[Any], Any]]:
    """The output, and a function that multiplies the Jacobian at these inputs by a vector."""
    output = in_current_mode(fn, in_dialect(fn), _several(inputs), {})
    return output, lambda v: jvp(fn, inputs, v)[1]


def _several(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, (tuple, list)) else (value,)
