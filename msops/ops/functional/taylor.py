"""Higher derivatives along a curve x(t), at t = 0. They are gradients of gradients, on the usual tape."""

import math
from collections.abc import Callable
from typing import Any

from ...core.checks import PositiveInt, checked
from ...core.registry import op
from ...core.tape import recording
from ...core.tape.gradients import gradients_of
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...graph.following import in_dialect
from ..composite.gradients import in_current_mode

__all__ = ["derivative", "jet"]

HIGHEST_ORDER = 10  # each order makes the tape about three times as long
Tensors = Tensor | tuple[Tensor, ...]


def _as_float(x: Tensor) -> Tensor:
    if x.dtype not in (mstype.int32, mstype.int64, mstype.float32, mstype.float64):
        raise TypeError(f"derivatives are taken of int32, int64, float32 or float64, but got {x.dtype}")
    return x if x.array.dtype.kind == "f" else op.cast(x, mstype.float32)


def _curve(t: Tensor, start: Tensor, series: Tensor) -> Tensor:
    """The polynomial in t that starts there, with these derivatives."""
    rest, t = op.zeros_like(start), op.cast(t, start.dtype)
    for order in reversed(range(len(series))):
        rest = (rest + series[order] / math.factorial(order + 1)) * t
    return start + rest


def _derivatives(fn: Callable[..., Any], starts: list[Tensor], series: list[Tensor], order: int) -> Any:
    """The outputs and their derivatives. Those of seed · output are numbers, and linear in the seed."""
    t = Tensor(0.0, mstype.float64)
    with recording() as steps:
        output = in_dialect(fn)(*[_curve(t, *pair) for pair in zip(starts, series)])
        outputs = output if isinstance(output, tuple) else (output,)
        seeds = tuple(op.zeros_like(y) for y in outputs)
        slopes = [gradients_of(t, steps[:], outputs, seeds, keep=True)]
        while len(slopes) < order:
            slopes.append(gradients_of(t, steps[:], slopes[-1], keep=True))
    found = [gradients_of(seeds, steps[:], slope, keep=True) for slope in slopes]
    return outputs, [op.Stack()(orders) for orders in zip(*found)]


def _along(fn: Callable[..., Any], starts: list[Tensor], series: list[Tensor], order: int) -> Any:
    if order > HIGHEST_ORDER:
        raise ValueError(f"msops takes derivatives up to order {HIGHEST_ORDER}, but order {order} was asked for")
    return in_current_mode(fn, lambda *starts: _derivatives(fn, [*starts], series, order), tuple(starts), {})


@checked
def jet(fn: Callable[..., Any], primals: Tensors, series: Tensors) -> tuple[Any, Any]:
    """The output of `fn`, and its derivatives of each order, given those of the inputs as rows of `series`."""
    if isinstance(primals, Tensor) != isinstance(series, Tensor):
        raise TypeError("For 'jet', 'primals' and 'series' must both be tensors, or both be tuples")
    if isinstance(primals, Tensor) and isinstance(series, Tensor):
        series = (op.expand_dims(series, 0) if series.shape == primals.shape else series,)
        primals = (primals,)
    if len(primals) != len(series) or any(rows.shape != (len(series[0]), *x.shape) for x, rows in zip(primals, series)):
        raise ValueError("For 'jet', each series must have one number of rows, each of the shape of its primal")
    if any(x.dtype != rows.dtype for x, rows in zip(primals, series)):
        raise TypeError("For 'jet', each series must have the dtype of its primal")
    outputs, found = _along(fn, [*map(_as_float, primals)], [*map(_as_float, series)], len(series[0]))
    return (outputs[0], found[0]) if len(outputs) == 1 else (list(outputs), found)


@checked
def derivative(fn: Callable[..., Any], primals: Tensors, order: PositiveInt) -> tuple[Any, Any]:
    """The output of `fn`, and its derivative of that order as every element of every input grows at the same rate."""
    starts = [*map(_as_float, primals if isinstance(primals, tuple) else [primals])]
    outputs, found = _along(fn, starts, [op.expand_dims(op.ones_like(x), 0) for x in starts], order)
    return (outputs[0], found[0][-1]) if len(outputs) == 1 else (list(outputs), [rows[-1] for rows in found])
