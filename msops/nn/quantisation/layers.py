"""Layers whose weight is rounded before use.

The last arguments of each are `quant_config` and `quant_dtype`; or, as up to 1.0, `per_channel`, `num_bits`,
`symmetric`, `narrow_range` and `quant_delay`.
"""

import sys
from typing import Any

from ...core.checks import Positive, Probability, checked
from ...core.editors import shown_as
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.initializer import initializer
from ...core.weights.parameter import Parameter
from ..cell import Cell
from ..layers.basic import _Dense
from ..layers.convolution import _Conv
from ..layers.normalization import BatchNorm2d
from .dtypes import QuantDtype
from .observers import LEARNED, are_flags, config_and_dtype

__all__ = [
    "Conv2dBatchNormQuant",
    "Conv2dBnFoldQuant",
    "Conv2dBnFoldQuantOneConv",
    "Conv2dBnWithoutFoldQuant",
    "Conv2dQuant",
    "DenseQuant",
]


def _weight_observer(channels: int, axis: int, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    config, dtype = config_and_dtype(args, named)
    dtype = dtype or (QuantDtype.INT8 if differences.QUANTISED_WEIGHTS_ARE_INT8 else None)
    overrides = {"quant_dtype": dtype} if dtype else {}
    return config.weight(channel_axis=axis, num_channels=channels, **overrides)


class DenseQuant(_Dense):
    """Dense with a rounded weight."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        has_bias: bool = True,
        activation: Any = None,
        *quantisation: Any,
        **named: Any,
    ) -> None:
        super().__init__(in_channels, out_channels, weight_init, bias_init, has_bias, activation)
        self.fake_quant_weight = _weight_observer(out_channels, 0, quantisation, named)

    def construct(self, x: Tensor) -> Tensor:
        return self._finished(self.matmul(x, self.fake_quant_weight(self.weight)))


class QuantisedConvolution(_Conv):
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
        *quantisation: Any,
        **named: Any,
    ) -> None:
        geometry = kernel_size, stride, pad_mode, padding, dilation, group
        super().__init__(in_channels, out_channels, *geometry, has_bias, weight_init, bias_init)
        self.conv = self._convolution()
        self.fake_quant_weight = _weight_observer(out_channels, self._channel_axis, quantisation, named)

    def construct(self, x: Tensor) -> Tensor:
        return self._biased(self.conv(x, self.fake_quant_weight(self.weight)))


class Conv2dQuant(QuantisedConvolution):
    """Conv2d with a rounded weight."""


class Conv2dBnWithoutFoldQuant(QuantisedConvolution):
    """Conv2dQuant, then a batch normalisation of its own."""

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
        eps: float = 1e-5,
        momentum: float = 0.997,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        *quantisation: Any,
        **named: Any,
    ) -> None:
        geometry = kernel_size, stride, pad_mode, padding, dilation, group
        super().__init__(in_channels, out_channels, *geometry, has_bias, weight_init, bias_init, *quantisation, **named)
        self.batchnorm = BatchNorm2d(out_channels, eps, momentum)

    def _stores_filters_in_one_row(self) -> bool:
        return bool(differences.DEPTHWISE_FILTERS_IN_ONE_ROW)

    def construct(self, x: Tensor) -> Tensor:
        return self.batchnorm(super().construct(x))


class Folded(QuantisedConvolution):
    """Rounds weight · gamma / deviation, which is what inference will use. `fake=False` folds without rounding."""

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
        eps: Positive = 1e-5,
        momentum: Probability = 0.997,
        has_bias: bool = False,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        beta_init: Any = "zeros",
        gamma_init: Any = "ones",
        mean_init: Any = "zeros",
        var_init: Any = "ones",
        fake: bool = True,
        *quantisation: Any,
        **named: Any,
    ) -> None:
        geometry = kernel_size, stride, pad_mode, padding, dilation, group
        super().__init__(in_channels, out_channels, *geometry, has_bias, weight_init, bias_init, *quantisation, **named)
        self.eps, self.momentum, self.fake = eps, momentum, fake
        self.gamma = Parameter(initializer(gamma_init, [out_channels]), "gamma")
        self.beta = Parameter(initializer(beta_init, [out_channels]), "beta")
        self.moving_mean = Parameter(initializer(mean_init, [out_channels]), "moving_mean", False)
        self.moving_variance = Parameter(initializer(var_init, [out_channels]), "moving_variance", False)

    def _folded_convolution(self, x: Tensor, running_std: Tensor) -> Tensor:
        weight = op.CorrectionMul(self._channel_axis)(self.weight, self.gamma, running_std)
        return self.conv(x, self.fake_quant_weight(weight) if self.fake else weight)


class Conv2dBnFoldQuantOneConv(Folded):
    """Convolves with the folded weight, undoes the scaling, and normalises. A learned scale freezes the statistics.

    As in MindSpore a bias is kept but never added: the normalisation would remove it.
    """

    @shown_as(Folded.__init__)
    def __init__(self, *args: Any, **named: Any) -> None:
        super().__init__(*args, **named)
        self.momentum = self.momentum if differences.ONE_CONV_MOMENTUM_WEIGHS_THE_BATCH else 1 - self.momentum
        self.freeze_bn = getattr(self.fake_quant_weight, "mode", None) == LEARNED
        self.bn_train, self.bn_infer = op.FusedBatchNormEx(1, self.eps, self.momentum), op.BatchNorm(False, self.eps)

    def construct(self, x: Tensor) -> Tensor:
        running_std = op.sqrt(op.stop_gradient(self.moving_variance) + self.eps)
        y, scale = self._folded_convolution(x, running_std), self.gamma / running_std
        if self.freeze_bn:
            return self.bias_add(y, self.beta - scale * self.moving_mean)
        normalize = self.bn_train if self.training else self.bn_infer
        plain = y / op.reshape(scale, (-1, 1, 1))
        return normalize(plain, self.gamma, self.beta, self.moving_mean, self.moving_variance)[0]


class BatchNormFoldCell(Cell):
    """BatchNormFold, which moves the running statistics only in training."""

    def __init__(self, momentum: float = 0.9, epsilon: float = 1e-5, freeze_bn: int = 0) -> None:
        super().__init__()
        self.bn_train, self.bn_infer = (op.BatchNormFold(momentum, epsilon, mode, freeze_bn) for mode in (True, False))

    def construct(self, x: Tensor, mean: Tensor, variance: Tensor, global_step: Tensor) -> tuple[Tensor, ...]:
        return (self.bn_train if self.training else self.bn_infer)(x, mean, variance, global_step)


class Conv2dBnFoldQuant(Folded):
    """Convolves twice: for the batch's statistics, and with the folded weight. They freeze after `freeze_bn` steps."""

    def __init__(self, *args: Any, freeze_bn: int = 100000, **named: Any) -> None:
        quantisation = args[18:]  # those after `fake`
        if len(quantisation) > (5 if are_flags(quantisation, {}) else 2):  # `freeze_bn` follows either form
            args, freeze_bn = args[:-1], args[-1]
        super().__init__(*args, **named)
        self.freeze_bn = sys.maxsize if differences.FOLDED_BATCH_NORM_NEVER_FREEZES else freeze_bn
        self.batchnorm_fold = BatchNormFoldCell(self.momentum, self.eps, self.freeze_bn)
        self.step = Parameter(Tensor([0], mstype.int32), "step", requires_grad=False)

    def _stores_filters_in_one_row(self) -> bool:
        return bool(differences.FOLDED_DEPTHWISE_FILTERS_IN_ONE_ROW)

    def construct(self, x: Tensor) -> Tensor:
        plain = self._biased(self.conv(x, self.weight))
        mean, std, running_mean, running_std = self.batchnorm_fold(
            plain, self.moving_mean, self.moving_variance, self.step
        )
        y = self._biased(self._folded_convolution(x, running_std))
        correct = op.BatchNormFold2(self.freeze_bn if self.training else 0)
        y = correct(y, self.beta, self.gamma, std, mean, running_std, running_mean, self.step)
        if self.training:
            op.assign_add(self.step, 1)
        return y


Conv2dBatchNormQuant = Conv2dBnFoldQuant
