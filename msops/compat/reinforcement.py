"""`_rl_inner_ops`: the GPU's fused operators for reinforcement learning, written in other primitives."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.checks import PositiveInt, Probability
from ..core.operands import require_shape
from ..core.registry import op
from ..core.tensor import Tensor
from ..ops.custom import PrimitiveWithInfer
from ..ops.primitives.layers import _layers_in_time as time

__all__ = ["BatchAssign", "CudnnGRU", "DiscountedReturn"]


class DiscountedReturn(PrimitiveWithInfer, family=True):
    """Each step's reward, plus `gamma` times the next step's return unless an episode ended there."""

    def __init__(self, gamma: Probability) -> None:
        self.gamma = gamma

    def __call__(self, reward: Tensor, done: Tensor, last_state_value: Tensor) -> Tensor:  # type: ignore[override]
        goes_on = op.cast(~done, reward.dtype).reshape(done.shape + (1,) * (reward.ndim - done.ndim))
        returns = [last_state_value.reshape(reward.shape[1:])]
        for step in reversed(range(len(reward))):
            returns.append(reward[step] + self.gamma * goes_on[step] * returns[-1])
        return op.Stack()(returns[:0:-1])


class CudnnGRU(PrimitiveWithInfer, family=True):
    """Stacked GRU layers, from a flat tensor of all matrices, then all biases. The last two results were cuDNN's."""

    def __init__(
        self,
        input_size: PositiveInt,
        hidden_size: PositiveInt,
        num_layers: PositiveInt,
        has_bias: bool,
        bidirectional: bool,
        dropout: Probability,
    ) -> None:
        self.input_size, self.hidden_size, self.num_layers = input_size, hidden_size, num_layers
        self.has_bias, self.bidirectional, self.dropout = has_bias, bidirectional, dropout

    def __call__(self, x: Tensor, h: Tensor, w: Tensor) -> tuple[Tensor, ...]:  # type: ignore[override]
        directions = 1 + self.bidirectional
        widths = time.input_widths(self.input_size, self.hidden_size, self.num_layers, directions)
        rows, flat = 3 * self.hidden_size, op.reshape(w, (-1,))
        shapes = [(rows, columns) for width in widths for columns in (width, self.hidden_size)]
        ends = np.cumsum([0, *map(math.prod, shapes), *[rows] * (len(shapes) * self.has_bias)]).tolist()
        require_shape("w", flat, (ends[-1],))
        parts: list[Any] = [flat[start:end] for start, end in itertools.pairwise(ends)]
        matrices, biases = list(map(op.reshape, parts, shapes)), parts[len(shapes) :] or [None] * len(shapes)
        weights = list(zip(matrices[::2], matrices[1::2], biases[::2], biases[1::2]))
        y, (last,) = time.stacked(time.gru_layer, x, [h], weights, directions, self.dropout)
        unused = op.fill(x.dtype, (1, 1), 0)
        return y, last, unused, unused


class BatchAssign(PrimitiveWithInfer, family=True):
    """Gives each weight of the first list the value of its twin in the second."""

    def __init__(self, lock: bool = True) -> None:
        self.lock = lock

    def __call__(self, targets: Sequence[Tensor], sources: Sequence[Tensor]) -> None:  # type: ignore[override]
        for target, source in zip(targets, sources, strict=True):
            op.assign(target, source)
