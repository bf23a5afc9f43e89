"""Training with less batch normalisation, and a normalised head to make up for it."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import nn
from ..core.registry import op
from ..core.settings import context
from ..core.tensor import Tensor
from ..core.weights.initializer import initializer
from ..core.weights.parameter import Parameter
from ..nn.cell import Cell
from ..nn.layers.containers import replace_child

__all__ = ["CommonHeadLastFN", "LessBN"]


class CommonHeadLastFN(Cell):
    """A dense layer that gives the cosine between the input and each row of the weight, times a learned multiplier."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        has_bias: bool = True,
    ) -> None:
        super().__init__()
        self.weight = Parameter(initializer(weight_init, [out_channels, in_channels]), "weight")
        self.multiplier = Parameter(Tensor(np.ones(1, np.float32)), "multiplier")
        self.has_bias, self.normalize = has_bias, op.L2Normalize(axis=1)
        if has_bias:
            self.bias = Parameter(initializer(bias_init, [out_channels]), "bias")

    def construct(self, x: Tensor) -> Tensor:
        cosines = op.MatMul(transpose_b=True)(self.normalize(x), self.normalize(self.weight))
        return self.multiplier * (cosines + self.bias if self.has_bias else cosines)


class LessBN(Cell):
    """With `fn_flag`, the last Dense of each cell becomes a CommonHeadLastFN, without its bias and its activation.

    In graph mode the compiler also dropped BatchNorms where it recognised a ResNet's blocks. msops has no such pass,
    and so refuses a network that it might have changed.
    """

    def __init__(self, network: Cell, fn_flag: bool = False) -> None:
        super().__init__()
        cells = [cell for _, cell in network.cells_and_names()]
        is_compiled = context.get_context("mode") == context.GRAPH_MODE
        if is_compiled and any(isinstance(cell, nn.BatchNorm2d) for cell in cells):
            raise NotImplementedError(
                "'less_bn' made the graph compiler drop some BatchNorms, which msops cannot do; use boost_level='O0', "
                "or boost_config_dict={'boost': {'mode': 'manual', 'less_bn': False}}"
            )
        self.network = network
        network.update_cell_prefix()
        for cell in cells if fn_flag else ():
            if layers := [(name, child) for name, child in cell.name_cells().items() if isinstance(child, nn.Dense)]:
                name, dense = layers[-1]
                head = CommonHeadLastFN(dense.in_channels, dense.out_channels, dense.weight, has_bias=False)
                replace_child(cell, name, head)
                head.update_parameters_name(f"{dense.param_prefix}.")

    def construct(self, *inputs: Any) -> Any:
        return self.network(*inputs)
