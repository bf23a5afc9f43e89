"""THOR: momentum on G⁻¹ · gradient · A⁻¹, where A and G are a layer's damped second moments.

The matrices are inverted in diagonal blocks of 128, and only in steps whose flag `thor` is set. Each device scaled the
result in its own way, and learning rates were tuned to that, so there is a class for each. Both are derived from
upstream's source, and were not compared with hardware.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ...communication.management import device_count
from ...core.checks import Must, NonNegative, PositiveInt, checked
from ...core.registry import op
from ...core.settings import context, differences
from ...core.settings.context import ParallelMode
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter, ParameterTuple
from ...ops.primitives.linalg.cholesky import BLOCK
from ..cell import Cell
from ..layers.mathematics import ClipByNorm
from ..layers.normalization import LayerNorm
from ..layers.second_order import Conv2dThor, ConvertNetUtils, Counting, Measuring, statistic
from ._rule import Filter
from .momentum import Momentum
from .optimizer import Gradients

__all__ = ["THOR", "thor"]


def _damped(matrix: Tensor, damping: float) -> Tensor:
    return matrix + Tensor(np.eye(len(matrix), dtype=np.float32)) * math.sqrt(damping)


def _inverse_blocks(matrix: Tensor, damping: float) -> Tensor:
    factors = op.CholeskyTrsm(BLOCK)(_damped(matrix, damping))
    return op.BatchMatMul(transpose_a=True)(factors, factors)


def _blocks_shape(side: int) -> tuple[int, int, int]:
    return math.ceil(side / BLOCK), min(side, BLOCK), min(side, BLOCK)


def _weight_of(layer: Cell) -> Parameter:
    return layer.embedding_table if isinstance(layer, Counting) else layer.weight


def _shapes_of_inverses(weight: Parameter, layer: Cell) -> tuple[tuple[int, ...], tuple[int, ...]]:
    if isinstance(layer, Counting):
        return weight.shape[:1], weight.shape[1:] * 2
    g_shape = _blocks_shape(len(weight))
    return (g_shape[0], *_blocks_shape(weight.size // len(weight))), g_shape


class Thor(Momentum):
    """A subclass says how its device inverted a weight's matrices (`_inverses`) and an embedding's G."""

    @checked
    def __init__(
        self,
        net: Cell,
        learning_rate: Tensor,
        damping: Tensor,
        momentum: NonNegative,
        weight_decay: NonNegative = 0.0,
        loss_scale: float = 1.0,
        batch_size: PositiveInt = 32,
        use_nesterov: bool = False,
        decay_filter: Filter | None = None,
        split_indices: Sequence[int] | None = None,
        enable_clip_grad: bool = False,
        frequency: Annotated[int, Must("2 or more", lambda n: n >= 2)] = 100,
    ) -> None:
        super().__init__(net.trainable_params(), learning_rate, momentum, 0.0, loss_scale, use_nesterov)
        self._filter_decay(decay_filter or (lambda _: True))
        self.net, self.damping, self.weight_decay, self.batch_size = net, damping, weight_decay, batch_size
        self.split_indices, self.enable_clip_grad, self.frequency = split_indices, enable_clip_grad, frequency
        self.thor = True
        #: Whether it sets `thor` itself, for one step in `frequency`. Otherwise that is left to the caller.
        self.follows_frequency = False
        self.cov_step = Parameter(Tensor([0], mstype.int32), "cov_step", requires_grad=False)

        cells = [cell for _, cell in net.cells_and_names()]
        self._layers = [cell for cell in cells if isinstance(cell, Measuring) and _weight_of(cell).requires_grad]
        self._positions = {_weight_of(layer): i for i, layer in enumerate(self._layers)}
        self._diagonal = {w for cell in cells if isinstance(cell, LayerNorm) for w in cell.get_parameters()}
        shapes = [_shapes_of_inverses(_weight_of(layer), layer) for layer in self._layers]
        self.matrix_a = ParameterTuple(statistic(np.zeros(a), f"matrix_a_inv_{i}") for i, (a, _) in enumerate(shapes))
        self.matrix_g = ParameterTuple(statistic(np.zeros(g), f"matrix_g_inv_{i}") for i, (_, g) in enumerate(shapes))

    def get_frequency(self) -> int:
        return self.frequency

    def _treated(self, gradients: Gradients) -> Gradients:
        step = int(self.cov_step)
        if self.damping.ndim != 1 or step >= len(self.damping):
            raise ValueError(
                f"'damping' needs a value for each step, but has shape {self.damping.shape} at step {step}"
            )
        damping = float(self.damping[step])
        if self.thor:
            for layer, a, g in zip(self._layers, self.matrix_a, self.matrix_g):
                self._refresh(layer, a, g, damping)
        op.assign_add(self.cov_step, 1)
        if self.follows_frequency:
            self.add_flags_recursive(thor=(step + 1) % self.frequency == 0)

        results = []
        for weight, gradient, decays in zip(self.parameters, self.scale_grad(gradients), self.decay_flags):
            gradient = op.cast(self._preconditioned(weight, op.cast(gradient, mstype.float32), damping), weight.dtype)
            if decays and self.weight_decay:
                gradient = gradient + weight * self.weight_decay
            results.append(op.cast(ClipByNorm()(gradient, 1.0), weight.dtype) if self.enable_clip_grad else gradient)
        return results

    def _refresh(self, layer: Cell, a_inverse: Parameter, g_inverse: Parameter, damping: float) -> None:
        a, g = (
            (layer.matrix_a_cov, layer.matrix_g_cov)
            if isinstance(layer, Conv2dThor)
            else (layer.matrix_a, layer.matrix_g)
        )
        g = g * (self.batch_size / self.loss_scale) ** 2  # the gradient was that of a scaled mean
        if isinstance(layer, Counting):
            a = self._over_ranks(1 / (a / self.batch_size + math.sqrt(damping)))
            g = self._over_ranks(self._embedding_inverse(g, damping))
        else:
            a, g = self._inverses(layer, a, g, damping)
        op.assign(a_inverse, op.BroadcastTo(a_inverse.shape)(a))
        op.assign(g_inverse, g)

    def _over_ranks(self, x: Tensor) -> Tensor:
        setting = context.get_auto_parallel_context
        if setting("parallel_mode") == ParallelMode.STAND_ALONE:
            return x
        return op.AllReduce()(x) / (device_count() if setting("gradients_mean") else 1)

    def _preconditioned(self, weight: Parameter, gradient: Tensor, damping: float) -> Tensor:
        if weight in self._diagonal:
            return gradient / (gradient * gradient / self.batch_size + math.sqrt(damping))
        if (i := self._positions.get(weight)) is None:
            return gradient
        layer, a, g = self._layers[i], self.matrix_a[i], self.matrix_g[i]
        if isinstance(layer, Counting):
            return op.MatMul()(op.expand_dims(a, 1) * gradient, g)
        if not isinstance(layer, Conv2dThor):
            return op.UpdateThorGradient(BLOCK)(g, gradient, a)
        rows = op.gather(op.reshape(gradient, (len(gradient), -1)), layer.columns, 1)
        rows = op.gather(op.UpdateThorGradient(BLOCK)(g, rows, a), Tensor(layer.columns.frozen().argsort()), 1)
        return op.reshape(rows, gradient.shape)


def _counts(layer: Cell) -> tuple[float, float]:
    """How many windows and results a convolution's moments are the mean of."""
    return (float(layer.a_normalizer), float(layer.g_normalizer)) if isinstance(layer, Conv2dThor) else (1.0, 1.0)


class ThorGpu(Thor):
    """A convolution's damping and its step are divided by its number of pixels."""

    def _inverses(self, layer: Cell, a: Tensor, g: Tensor, damping: float) -> tuple[Tensor, Tensor]:
        a_count, g_count = _counts(layer)
        a, g = _inverse_blocks(a, damping / a_count), _inverse_blocks(g, damping / g_count)
        return self._over_ranks(a / math.sqrt(a_count)), self._over_ranks(g / math.sqrt(a_count))

    def _embedding_inverse(self, g: Tensor, damping: float) -> Tensor:
        factor = op.CholeskyTrsm()(_damped(g, damping))
        return op.MatMul()(factor, factor)  # MindSpore transposed neither, so this is only near the inverse


class ThorAscend(Thor):
    """Likewise; and in a network with convolutions each step is also multiplied by max |G⁻¹| / max |A⁻¹|."""

    def __init__(self, net: Cell, *args: Any, **named: Any) -> None:
        if len(args) > 6 and not isinstance(args[6], bool):  # it had no `use_nesterov`
            args = (*args[:6], False, *args[6:])
        super().__init__(net, *args, **named)
        self._has_convolutions = any(isinstance(layer, Conv2dThor) for layer in self._layers)
        if self._has_convolutions:
            self._diagonal = set()

    def _inverses(self, layer: Cell, a: Tensor, g: Tensor, damping: float) -> tuple[Tensor, Tensor]:
        images = self.batch_size if isinstance(layer, Conv2dThor) else 1
        a_share, g_share = (images / count for count in _counts(layer))
        sides, a, g = (len(a), len(g)), _inverse_blocks(a, damping * a_share), _inverse_blocks(g, damping * g_share)
        if getattr(layer, "is_nsp_layer", False):
            g = Tensor(np.eye(2, dtype=np.float32)[None])
        if self._has_convolutions:
            a_max, g_max = (self._over_ranks(op.CusFusedAbsMax1([n, n])(x).max()) for n, x in zip(sides, (a, g)))
            g = g * (a_share * g_max / a_max)
        return self._over_ranks(a), self._over_ranks(g)

    def _embedding_inverse(self, g: Tensor, damping: float) -> Tensor:
        return op.CusMatrixCombine()(_inverse_blocks(g, damping))[: len(g), : len(g)]


def thor(net: Cell, *args: Any, **named: Any) -> Thor:
    """Convert the network's layers in place, and make the optimizer for `device_target`. The arguments are Thor's.

    `learning_rate` and `damping` hold a value for each step. `split_indices` only grouped messages between devices.
    """
    ConvertNetUtils().convert_to_thor_net(net)
    return (ThorAscend if differences.THOR_IS_ASCENDS else ThorGpu)(net, *args, **named)


THOR = thor  # in 1.2.0
