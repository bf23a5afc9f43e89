"""The dense layer of two inputs."""

import math
from typing import Any

from ...core.checks import PositiveInt, checked
from ...core.operands import require_shape
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.weights.initializer import Uniform, initializer
from ...core.weights.parameter import Parameter
from ..cell import Cell

__all__ = ["BiDense"]


class BiDense(Cell):
    """input1ᵀ · weight[k] · input2 + bias[k] for each output channel k, over the last axes."""

    @checked
    def __init__(
        self,
        in1_channels: PositiveInt,
        in2_channels: PositiveInt,
        out_channels: PositiveInt,
        weight_init: Any = None,
        bias_init: Any = None,
        has_bias: bool = True,
    ) -> None:
        super().__init__()
        self.in1_channels, self.in2_channels = in1_channels, in2_channels
        self.out_channels, self.has_bias = out_channels, has_bias

        def made(name: str, init: Any, *shape: int) -> Parameter:
            return Parameter(initializer(Uniform(1 / math.sqrt(in1_channels)) if init is None else init, shape), name)

        self.weight = made("weight", weight_init, out_channels, in1_channels, in2_channels)
        self.bias = made("bias", bias_init, out_channels) if has_bias else None
        self.matmul, self.bias_add = op.MatMul(), op.BiasAdd()

    @checked
    def construct(self, input1: Tensor, input2: Tensor) -> Tensor:
        batch = input1.shape[:-1]
        require_shape("input1", input1, (*batch, self.in1_channels))
        require_shape("input2", input2, (*batch, self.in2_channels))
        weight = op.reshape(op.transpose(self.weight, (1, 0, 2)), (self.in1_channels, -1))
        halves = self.matmul(op.reshape(input1, (-1, self.in1_channels)), weight)
        halves = op.reshape(halves, (-1, self.out_channels, self.in2_channels))
        y = op.reduce_sum(halves * op.reshape(input2, (-1, 1, self.in2_channels)), -1)
        return op.reshape(self.bias_add(y, self.bias) if self.has_bias else y, (*batch, self.out_channels))

    def extend_repr(self) -> str:
        text = f"in1_channels={self.in1_channels}, in2_channels={self.in2_channels}"
        return f"{text}, output_channels={self.out_channels}" + ", has_bias=True" * self.has_bias
