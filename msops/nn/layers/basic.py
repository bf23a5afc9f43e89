"""The dense layer, and the small layers around it."""

from typing import Any

from ...core.checks import PositiveInt, checked
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.initializer import initializer
from ...core.weights.parameter import Parameter
from ...ops.primitives.random.dropout import KeepProbability
from ..cell import Cell
from .activations import as_activation

__all__ = ["Dense", "Dropout", "Flatten"]


class _Dense(Cell):
    """The attributes and the parameters of a dense layer."""

    @checked
    def __init__(
        self,
        in_channels: PositiveInt,
        out_channels: PositiveInt,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        has_bias: bool = True,
        activation: Any = None,
    ) -> None:
        super().__init__()
        self.in_channels, self.out_channels, self.has_bias = in_channels, out_channels, has_bias
        self.weight = Parameter(initializer(weight_init, [out_channels, in_channels]), name="weight")
        self.bias = Parameter(initializer(bias_init, [out_channels]), name="bias") if has_bias else None
        self.matmul, self.bias_add = op.MatMul(transpose_b=True), op.BiasAdd()
        self.activation: Any = as_activation(activation)
        self.activation_flag = self.activation is not None

    def _finished(self, y: Tensor) -> Tensor:
        y = self.bias_add(y, self.bias) if self.has_bias else y
        return self.activation(y) if self.activation_flag else y

    def extend_repr(self) -> str:
        text = f"input_channels={self.in_channels}, output_channels={self.out_channels}"
        return text + ", has_bias=True" * self.has_bias + f", activation={self.activation}" * self.activation_flag


class Dense(_Dense):
    """activation(x · weightᵀ + bias), over the last axis."""

    def construct(self, x: Tensor) -> Tensor:
        shape = op.shape(x)
        rows = op.reshape(x, (-1, shape[-1])) if len(shape) not in (0, 2) else x
        y = self._finished(self.matmul(rows, self.weight))
        return y if len(shape) == 2 else op.reshape(y, (*shape[:-1], -1))


class Dropout(Cell):
    """In training, keeps each element with probability `keep_prob`, divided by that. Otherwise changes nothing."""

    @checked
    def __init__(
        self,
        keep_prob: KeepProbability = 0.5,
        seed0: Any = 0,
        seed1: int = 0,
        dtype: mstype.DType = mstype.float32,
    ) -> None:
        super().__init__()
        if isinstance(seed0, mstype.DType):  # from 1.0 the second argument is `dtype`, which only typed `keep_prob`
            seed0, dtype = 0, seed0
        self.keep_prob, self.dtype, self.seed0, self.seed1 = keep_prob, dtype, seed0, seed1
        self.dropout = op.Dropout(keep_prob, seed0, seed1)

    def construct(self, x: Tensor) -> Tensor:
        return self.dropout(x)[0] if self.training and self.keep_prob != 1 else x

    def extend_repr(self) -> str:
        return f"keep_prob={self.keep_prob}"


class Flatten(Cell):
    """Merges every axis but the first."""

    def construct(self, x: Tensor) -> Tensor:
        return op.flatten(x)
