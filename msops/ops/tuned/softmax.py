"""Softmax and its logarithm in parts that stay in the cache, and their gradients as one operator each."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.operands import Array, require_shape
from ...core.tuning import buffers
from ...core.tuning.attaching import instead_of
from ...core.tuning.blocks import BLOCK, runs_of_rows
from ...core.tuning.threads import each
from ..primitives.layers.softmax import AlongAxis, LogSoftmax, LogSoftmaxGrad, Softmax, SoftmaxGrad


def _in_parts(self: AlongAxis, fill: Callable[..., Any], *arrays: Array) -> Array:
    """The result of `fill(*parts, out)`, for parts that are cut along another axis."""
    out, axes = buffers.empty_like(arrays[0]), self.axes(arrays[0])
    others = [axis for axis in range(out.ndim) if axis not in axes]
    if out.size <= BLOCK or not others:
        fill(*arrays, out)
        return out
    cut = next((axis for axis in others if out.shape[axis] >= 4), others[0])
    parts = [(slice(None),) * cut + (run,) for run in runs_of_rows(out.swapaxes(0, cut))]
    each(lambda part: fill(*[x[part] for x in arrays], out[part]), parts)
    return out


def _shifted(self: AlongAxis, x: Array, out: Array) -> Array:
    """x minus its maximum, which exp cannot overflow."""
    return np.subtract(x, x.max(self.axes(x), keepdims=True, initial=-np.inf), out=out)


def _total(self: AlongAxis, *factors: Array) -> Array:
    """The sum of a product along the axis. `einsum` needs no temporary, and is quick on short rows too."""
    axes, every = self.axes(factors[0]), list(range(factors[0].ndim))
    kept = [1 if axis in axes else side for axis, side in enumerate(factors[0].shape)]
    operands = [item for x in factors for item in (x, every)]
    return np.einsum(*operands, [axis for axis in every if axis not in axes]).reshape(kept)


@instead_of(Softmax.kernel)
def _softmax(self: Softmax, logits: Array) -> Array:
    def fill(x: Array, out: Array) -> None:
        np.exp(_shifted(self, x, out), out=out)
        out /= _total(self, out)

    return _in_parts(self, fill, logits)


@instead_of(SoftmaxGrad.kernel)
def _softmax_gradient(self: SoftmaxGrad, y: Array, dy: Array) -> Array:
    require_shape("dy", dy, y.shape)

    def fill(y: Array, dy: Array, out: Array) -> None:
        np.subtract(dy, _total(self, dy, y), out=out)
        out *= y

    return _in_parts(self, fill, y, dy)


@instead_of(LogSoftmax.kernel)
def _log_softmax(self: LogSoftmax, logits: Array) -> Array:
    def fill(x: Array, out: Array) -> None:
        _shifted(self, x, out)
        out -= np.log(_total(self, np.exp(out)))

    return _in_parts(self, fill, logits)


@instead_of(LogSoftmaxGrad.kernel)
def _log_softmax_gradient(self: LogSoftmaxGrad, y: Array, dy: Array) -> Array:
    require_shape("dy", dy, y.shape)

    def fill(y: Array, dy: Array, out: Array) -> None:
        np.exp(y, out=out)
        out *= _total(self, dy)
        np.subtract(dy, out, out=out)

    return _in_parts(self, fill, y, dy)


instead_of(Softmax.grad)(lambda self, dout, out: SoftmaxGrad(self.axis)(out, dout))
instead_of(LogSoftmax.grad)(lambda self, dout, out: LogSoftmaxGrad(self.axis)(out, dout))
