"""A linear layer, batch normalisation and an activation in one cell, which quantisation replaces as a whole."""

from typing import Any

from ...core.checks import checked
from ...core.settings import differences
from ...core.tensor import Tensor
from .. import layers
from ..cell import Cell
from .activations import as_activation
from .basic import Dense
from .convolution import Conv2d
from .normalization import BatchNorm1d, BatchNorm2d

__all__ = ["Conv2dBnAct", "DenseBnAct"]


class _Combined(Cell):
    def _add_tail(self, batchnorm: Cell | None, activation: Any, alpha: float, after_fake: bool) -> None:
        self.has_bn, self.has_act, self.after_fake = batchnorm is not None, activation is not None, after_fake
        if batchnorm is not None:
            self.batchnorm = batchnorm
        self.activation = layers.LeakyReLU(alpha) if activation == "leakyrelu" else as_activation(activation)

    def _tail(self, x: Tensor) -> Tensor:
        x = self.batchnorm(x) if self.has_bn else x
        return self.activation(x) if self.has_act and self.activation is not None else x


class Conv2dBnAct(_Combined):
    """Conv2d, then BatchNorm2d if `has_bn`, then the activation. `alpha` is the slope of "leakyrelu"."""

    @checked
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        pad_mode: str = "same",
        padding: Any = 0,
        dilation: Any = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        has_bn: bool = False,
        momentum: float | str | None = None,
        eps: float = 1e-5,
        activation: Any = None,
        alpha: float = 0.2,
        after_fake: bool = True,
    ) -> None:
        super().__init__()
        if isinstance(momentum, str):  # in 0.5 the activation came here
            momentum, activation = None, momentum
        if momentum is None:
            momentum = 0.9 if differences.CONV_BN_ACT_MOMENTUM_IS_LOW else 0.997
        geometry = kernel_size, stride, pad_mode, padding, dilation
        self.conv = Conv2d(in_channels, out_channels, *geometry, group, has_bias, weight_init, bias_init)
        self._add_tail(BatchNorm2d(out_channels, eps, momentum) if has_bn else None, activation, alpha, after_fake)

    def construct(self, x: Tensor) -> Tensor:
        return self._tail(self.conv(x))


class DenseBnAct(_Combined):
    """Dense, then BatchNorm1d if `has_bn`, then the activation. `alpha` is the slope of "leakyrelu"."""

    @checked
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        has_bias: bool = True,
        has_bn: bool = False,
        momentum: float | str | None = 0.9,
        eps: float | bool = 1e-5,
        activation: Any = None,
        alpha: float = 0.2,
        after_fake: bool = True,
    ) -> None:
        super().__init__()
        if momentum is None or isinstance(momentum, str):  # up to 1.0, `activation` and `after_fake` came here
            momentum, activation = 0.9, momentum or activation
            eps, after_fake = (1e-5, eps) if isinstance(eps, bool) else (eps, after_fake)
        self.dense = Dense(in_channels, out_channels, weight_init, bias_init, has_bias)
        self._add_tail(BatchNorm1d(out_channels, eps, momentum) if has_bn else None, activation, alpha, after_fake)

    def construct(self, x: Tensor) -> Tensor:
        return self._tail(self.dense(x))
