"""`vmap`, as the loop that it stands for."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...core.registry import op
from ...core.tape.gradients import linked
from ...core.tensor import Tensor
from ...graph.following import in_dialect
from ..composite.gradients import in_current_mode

__all__ = ["vmap"]


def vmap(fn: Callable[..., Any], in_axes: Any = 0, out_axes: Any = 0) -> Callable[..., Any]:
    """Apply `fn` to each slice along `in_axes` (None for an input that is shared), and stack along `out_axes`.

    The axes may be nested like the inputs and the outputs. What `fn` writes to a slice reaches the whole input.
    """

    def run(*args: Any) -> Any:
        mapped = [*_mapped(args, in_axes)]
        slices = [op.Unstack(axis)(x) for x, axis in mapped]
        lengths = sorted({*map(len, slices)})
        if len(lengths) != 1:
            raise ValueError(f"vmap needs mapped axes of one length, but got {lengths}")
        before = [[piece.node for piece in pieces] for pieces in slices]
        outputs = [linked(in_dialect(fn)(*_replaced(args, in_axes, iter(pieces)))) for pieces in zip(*slices)]
        for (x, axis), pieces, nodes in zip(mapped, slices, before):
            if any(piece.node is not node for piece, node in zip(pieces, nodes)):
                op.assign(x, op.Stack(axis)(pieces))
        return _stacked(outputs, out_axes)

    return lambda *args: in_current_mode(fn, run, args, {})


def _one_each(name: str, axes: Any, count: int) -> Sequence[Any]:
    if not isinstance(axes, (tuple, list)):
        return [axes] * count
    if len(axes) != count:
        raise ValueError(f"For 'vmap', '{name}' must have {count} entries, but is {axes}")
    return axes


def _mapped(value: Any, axes: Any) -> Iterator[tuple[Tensor, int]]:
    if isinstance(value, (tuple, list)):
        for item, axis in zip(value, _one_each("in_axes", axes, len(value))):
            yield from _mapped(item, axis)
    elif axes is not None:
        yield value, axes


def _replaced(value: Any, axes: Any, pieces: Iterator[Tensor]) -> Any:
    """`value`, with the next piece in place of each input that `_mapped` finds."""
    if axes is None:
        return value
    if isinstance(value, (tuple, list)):
        return tuple(_replaced(item, axis, pieces) for item, axis in zip(value, _one_each("in_axes", axes, len(value))))
    return next(pieces)


def _stacked(outputs: list[Any], axes: Any) -> Any:
    first = outputs[0]
    if isinstance(first, (tuple, list)):
        each = _one_each("out_axes", axes, len(first))
        return tuple(_stacked(list(parts), axis) for parts, axis in zip(zip(*outputs), each))
    if axes is None or first is None:
        return first
    return op.Stack(axes)([y if isinstance(y, Tensor) else Tensor(y) for y in outputs])
