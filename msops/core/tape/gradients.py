"""The tape in terms of tensors: asking it for gradients, and putting a gradient of one's own on it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..checks import describe
from ..registry import op
from ..settings import context
from ..sparse.rows import RowTensor
from ..sparse.tensors import Sparse
from ..state import changed, quietly, state
from ..tensor import Tensor, map_tensors, tensors_in, wrap
from ..tensor.dtype import FROM_NUMPY
from . import Node, Step, backward
from .parts import Misshapen, Part


def nodes_of(value: Any) -> Any:
    """The same nesting, with a node for each tensor."""
    if type(value) is tuple:  # the usual case, without a call for each item
        return tuple([x.node if isinstance(x, Tensor) else nodes_of(x) for x in value])
    if isinstance(value, Tensor):
        return value.node
    return value.values.node if isinstance(value, Sparse) else map_tensors(nodes_of, value)


def gradients_of(leaves: Any, steps: list[Step], output: Any, sens: Any = None, keep: bool = False) -> Any:
    """The gradient of each of `leaves`, in their nesting, given that of `output` (all ones by default).

    Leaves and outputs are tensors or their nodes. Unless `keep` is set, this uses up the steps.
    """
    leaves = nodes_of(leaves)
    with changed(precision=None):
        found = quietly(backward, steps, _seeds(nodes_of(output), sens), _flat(leaves), keep)
    return _looked_up(leaves, found)


def _looked_up(leaves: Any, found: dict[Node, Any]) -> Any:
    if isinstance(leaves, Node):
        gradient = found[leaves] if leaves in found else dense(None, leaves)
        return gradient.values if isinstance(gradient, Misshapen) else gradient
    leaves = tuple(leaves.values()) if isinstance(leaves, dict) else leaves
    return tuple([_looked_up(leaf, found) for leaf in leaves]) if isinstance(leaves, (tuple, list)) else None


def _flat(nested: Any) -> list[Node]:
    nested = tuple(nested.values()) if isinstance(nested, dict) else nested
    if isinstance(nested, (tuple, list)):
        return [node for item in nested for node in _flat(item)]
    return [nested] if isinstance(nested, Node) else []


def _seeds(output: Any, sens: Any) -> Iterator[tuple[Node, Tensor]]:
    if isinstance(output, dict):
        output, sens = tuple(output.values()), tuple(sens.values()) if isinstance(sens, dict) else sens
    if isinstance(output, (tuple, list)):
        if sens is not None and not (isinstance(sens, (tuple, list)) and len(sens) == len(output)):
            raise TypeError(f"there are {len(output)} outputs, so 'sens' must be as many, but is {describe(sens)}")
        for position, item in enumerate(output):
            yield from _seeds(item, None if sens is None else sens[position])
    elif isinstance(output, Node):
        yield output, wrap(np.ones(output.shape, output.dtype)) if sens is None else _seed(output, sens)


def _seed(node: Node, sens: Any) -> Tensor:
    if isinstance(sens, (tuple, list)) and len(sens) == 1:
        sens = sens[0]
    sens = sens.values if isinstance(sens, Sparse) else sens
    if not isinstance(sens, (Tensor, int, float)):
        raise TypeError(f"'sens' must be a tensor like the output, but is {describe(sens)}")
    sens = op.cast(sens, FROM_NUMPY[node.dtype])
    if sens.shape == node.shape:
        return sens
    if [n for n in sens.shape if n != 1] == [n for n in node.shape if n != 1]:
        return op.reshape(sens, node.shape)
    if sens.ndim > len(node.shape) or any(n not in (1, m) for n, m in zip(sens.shape[::-1], node.shape[::-1])):
        raise ValueError(f"'sens' must have the output's shape {node.shape}, but has {sens.shape}")
    return op.BroadcastTo(node.shape)(sens)


def dense(gradient: Tensor | RowTensor | Part | None, node: Node) -> Tensor:
    if gradient is None:
        return wrap(np.zeros(node.shape, node.dtype))
    return gradient if isinstance(gradient, Tensor) else gradient.to_dense()


def fitted(gradient: Tensor | RowTensor | Part, node: Node) -> Tensor | RowTensor | Part:
    """Undo broadcasting and promotion: give a gradient the shape and dtype of the value that it belongs to."""
    if not isinstance(gradient, Tensor):
        if isinstance(gradient, Part):
            is_fit = (gradient.shape, gradient.values.array.dtype) == (node.shape, node.dtype)
            return gradient if is_fit else fitted(gradient.to_dense(), node)
        if not isinstance(gradient, RowTensor):
            raise TypeError(f"a gradient rule must give tensors, made with operators, but gave {describe(gradient)}")
        return RowTensor(gradient.indices, op.cast(gradient.values, FROM_NUMPY[node.dtype]), gradient.dense_shape)
    shape = gradient.array.shape
    if shape != node.shape:
        padded = (1,) * (len(shape) - len(node.shape)) + node.shape
        if stretched := tuple(axis for axis, n in enumerate(shape) if n != padded[axis]):
            gradient = op.reduce_sum(gradient, stretched)
        gradient = op.reshape(gradient, node.shape)
    return gradient if gradient.array.dtype == node.dtype else op.cast(gradient, FROM_NUMPY[node.dtype])


def linked(value: Any) -> Any:
    """Equal tensors with new nodes. They are fresh leaves for an inner gradient, and an outer one passes through."""
    return map_tensors(op.identity, value)


def with_gradient(
    output: Any,
    inputs: tuple[Any, ...],
    bprop: Callable[..., Any],
    name: str,
    unreachable: Sequence[Tensor] = (),
    is_hook: bool = False,
) -> Any:
    """`output`, recorded as one step. `bprop(*inputs, out, dout)` gives a gradient for each input.

    `unreachable` are weights on which the output depends too, and whose gradient it is an error to ask for.
    """
    if state.tape is None:
        return output
    with changed(tape=None):
        output = linked(output)
    inputs, out = map_tensors(Tensor.snapshot, (inputs, output))
    leaves, weights = nodes_of(inputs), _flat(nodes_of(unreachable))

    def pullback(arrived: list[Any], wanted: set[Node]) -> Iterator[tuple[Node, Any]]:
        if not wanted.isdisjoint(weights):
            raise RuntimeError(f"{name} gives no gradient to its cell's parameters; pass them as inputs instead")
        flat = iter(arrived)
        gradients = bprop(*inputs, out, map_tensors(lambda x: dense(next(flat), x.node), out))
        is_bare = len(inputs) == 1 and not (isinstance(gradients, (tuple, list)) and len(gradients) == 1)
        return _paired(leaves, (gradients,) if is_bare else gradients, name)

    state.tape.append(Step(_flat(leaves) + weights, _flat(nodes_of(tensors_in(out))), pullback, is_hook))
    return output


def _paired(leaves: Any, gradients: Any, name: str) -> Iterator[tuple[Node, Any]]:
    if isinstance(leaves, Node):
        if context.get_context("check_bprop"):
            _require_like(leaves, gradients, name)
        if isinstance(gradients, (int, float)):
            gradients = wrap(np.full(leaves.shape, gradients, leaves.dtype))
        if not isinstance(gradients, (Tensor, RowTensor)):
            raise TypeError(f"{name} must give a tensor for each tensor input, but gave {describe(gradients)}")
        if isinstance(gradients, Tensor) and gradients.shape != leaves.shape:
            gradients = Misshapen(gradients, _mismatch(leaves, gradients, name))
        yield leaves, gradients
    elif _flat(leaves):
        if not isinstance(gradients, (tuple, list)) or len(gradients) != len(leaves):
            raise TypeError(f"{name} must give {len(leaves)} gradients, but gave {describe(gradients)}")
        for leaf, gradient in zip(leaves, gradients):
            yield from _paired(leaf, gradient, name)


def _mismatch(node: Node, gradient: Any, name: str) -> str:
    return f"{name} gave {describe(gradient)} for an input of {FROM_NUMPY[node.dtype]}{list(node.shape)}"


def _require_like(node: Node, gradient: Any, name: str) -> None:
    problem = _mismatch(node, gradient, name)
    if getattr(gradient, "dtype", None) is not FROM_NUMPY[node.dtype]:
        raise TypeError(problem)
    if gradient.shape != node.shape:
        raise ValueError(problem)
