"""Turning a network of Conv2dBnAct and DenseBnAct into one that trains with rounding."""

import enum
from collections.abc import Sequence
from typing import Any

from ...core.checks import NonNegativeInt, checked
from ...core.primitive import Primitive
from ...core.registry import op
from ...core.settings import differences
from ..cell import Cell
from ..layers.activations import HSigmoid, HSwish, LeakyReLU, ReLU, ReLU6, Sigmoid
from ..layers.combined import Conv2dBnAct, DenseBnAct
from .activations import ActQuant, HSigmoidQuant, HSwishQuant, LeakyReLUQuant, RoundedResult
from .calibration import calibrate
from .dtypes import QuantDtype, with_bits
from .layers import (
    Conv2dBnFoldQuant,
    Conv2dBnFoldQuantOneConv,
    Conv2dBnWithoutFoldQuant,
    Conv2dQuant,
    DenseQuant,
    QuantisedConvolution,
)
from .observers import LEARNED, create_quant_config, for_both

__all__ = ["OptimizeOption", "QuantizationAwareTraining", "convert_quant_network", "create_quant_config"]

_ROUNDED_AFTER = ReLU, ReLU6, Sigmoid
_ROUNDED_ON_BOTH_SIDES = {LeakyReLU: LeakyReLUQuant, HSigmoid: HSigmoidQuant, HSwish: HSwishQuant}
_ARITHMETIC = {"Add": "add", "Sub": "sub", "Mul": "mul", "RealDiv": "real_div"}
_GEOMETRY = "in_channels", "out_channels", "kernel_size", "stride", "pad_mode", "padding", "dilation", "group"


class OptimizeOption(enum.Enum):
    """Whether a range is observed (QAT), or learnt by its gradient."""

    QAT = "QAT"
    LEARNED_SCALE = "LEARNED_SCALE"

    def __str__(self) -> str:
        return self.name


def _share(source: Cell, target: Cell) -> None:
    """The new layer takes over the old one's parameters themselves."""
    for name, parameter in source.parameters_and_names(expand=False):
        setattr(target, name, parameter)


class QuantizationAwareTraining:
    """Each pair holds the setting for weights, then that for activations.

    With `bn_fold` a batch normalisation is folded into its convolution, which then runs once or (without
    `one_conv_fold`) twice.
    """

    @checked
    def __init__(
        self,
        bn_fold: bool = True,
        freeze_bn: NonNegativeInt = 10000000,
        quant_delay: NonNegativeInt | Sequence[NonNegativeInt] = (0, 0),
        quant_dtype: QuantDtype | Sequence[QuantDtype] = (QuantDtype.INT8, QuantDtype.INT8),
        per_channel: bool | Sequence[bool] = (False, False),
        symmetric: bool | Sequence[bool] = (False, False),
        narrow_range: bool | Sequence[bool] = (False, False),
        optimize_option: OptimizeOption | Sequence[OptimizeOption] = OptimizeOption.QAT,
        one_conv_fold: bool = True,
    ) -> None:
        self.bn_fold, self.freeze_bn, self.one_conv_fold = bn_fold, freeze_bn, one_conv_fold
        self.optimize_option = for_both("optimize_option", optimize_option)
        self.weight_dtype, self.act_dtype = for_both("quant_dtype", quant_dtype)
        self.mode = LEARNED if OptimizeOption.LEARNED_SCALE in self.optimize_option else "DEFAULT"
        is_narrow = all(for_both("symmetric", symmetric) + for_both("narrow_range", narrow_range))
        if self.mode == LEARNED and (not is_narrow or freeze_bn or any(for_both("quant_delay", quant_delay))):
            raise ValueError(f"{LEARNED} needs 'symmetric' and 'narrow_range', with 'freeze_bn' and 'quant_delay' 0")
        self.quant_config = create_quant_config(
            quant_delay=quant_delay,
            quant_dtype=quant_dtype,
            per_channel=per_channel,
            symmetric=symmetric,
            narrow_range=narrow_range,
            mode=self.mode,
        )

    @checked
    def quantize(self, network: Cell) -> Cell:
        """Convert the network in place."""
        for path, cell in list(network.cells_and_names()):
            prefix = f"{path}." if path else ""
            if isinstance(cell, (Conv2dBnAct, DenseBnAct)):
                self._convert_block(cell)
                cell.update_parameters_name(prefix)
            elif not type(cell).__module__.startswith("msops."):
                self._convert_operators(cell, prefix)
        network.update_cell_type("quant")
        return network

    def _convert_block(self, block: Cell) -> None:
        settings = {"quant_config": self.quant_config, "quant_dtype": self.weight_dtype}
        name, old = ("conv", block.conv) if isinstance(block, Conv2dBnAct) else ("dense", block.dense)
        if isinstance(old, (QuantisedConvolution, DenseQuant)):
            raise ValueError("the network is quantised already")
        if name == "dense":
            new: Cell = DenseQuant(old.in_channels, old.out_channels, has_bias=old.has_bias, **settings)
        else:
            new = self._convolution(block, {key: getattr(old, key) for key in (*_GEOMETRY, "has_bias")} | settings)
        _share(old, new)
        setattr(block, name, new)
        if self.mode == LEARNED:
            calibrate(new)
        if block.has_act and block.activation is not None:
            block.activation = self._activation(block.activation)
        elif block.after_fake:
            block.has_act, block.activation = True, self._rounded(op.identity)

    def _convolution(self, block: Cell, settings: dict[str, Any]) -> Cell:
        if not block.has_bn:
            return Conv2dQuant(**settings)
        norm, block.batchnorm, block.has_bn = block.batchnorm, None, False
        momentum = norm.momentum if differences.CONVERSION_TURNS_MOMENTUM_ROUND else 1 - norm.momentum
        settings |= {"eps": norm.eps, "momentum": momentum}
        new: Cell
        if not self.bn_fold:
            new = Conv2dBnWithoutFoldQuant(**settings)
        elif self.one_conv_fold:
            new = Conv2dBnFoldQuantOneConv(**settings)
        else:
            new = Conv2dBnFoldQuant(freeze_bn=self.freeze_bn, **settings)
        _share(norm, new if self.bn_fold else new.batchnorm)
        return new

    def _activation(self, activation: Cell) -> Cell:
        is_two_sided = type(activation) in _ROUNDED_ON_BOTH_SIDES
        if not is_two_sided and type(activation) not in _ROUNDED_AFTER:
            raise ValueError(f"{type(activation).__name__} is not an activation that can be quantised automatically")
        return ActQuant(activation, is_two_sided, 0.999, is_two_sided, self.quant_config, self.act_dtype)

    def _rounded(self, operator: Primitive) -> Cell:
        bound = 16 if self.mode == LEARNED else 6
        return RoundedResult(operator, self.quant_config.activation(min_init=-bound, max_init=bound, ema=True))

    def _convert_operators(self, cell: Cell, prefix: str) -> None:
        for attribute, value in list(vars(cell).items()):
            if isinstance(value, Primitive) and (name := self._name_for(attribute, value)) and attribute[0] != "_":
                rounded = self._rounded(value)
                setattr(cell, attribute, rounded)
                rounded.update_parameters_name(f"{prefix}{name}.")

    def _name_for(self, attribute: str, operator: Primitive) -> str | None:
        """The name of an operator's range in a checkpoint, or None if its result is not rounded."""
        if operator.name == "ReduceMean":
            return None if differences.MEANS_ARE_NOT_QUANTISED else attribute
        if operator.name not in _ARITHMETIC:
            return None
        return _ARITHMETIC[operator.name] if differences.QUANTISED_OPERATORS_NAMED_BY_TYPE else attribute

    def _set_mixed_bits(self, network: Cell, strategy: Sequence[Sequence[int]]) -> Cell:
        """Give each converted block's weight the number of bits that comes first in its entry of `strategy`."""
        blocks = [cell for _, cell in network.cells_and_names() if isinstance(cell, (Conv2dBnAct, DenseBnAct))]
        if self.mode != LEARNED or len(blocks) != len(strategy):
            raise ValueError(f"mixed bits need {LEARNED}, and an entry for each of the {len(blocks)} blocks")
        for block, (bits, *_) in zip(blocks, strategy):
            calibrate(block.conv if isinstance(block, Conv2dBnAct) else block.dense, with_bits(bits))
        return network


class _EarlyConversion(QuantizationAwareTraining):
    """The activations and the names of `mindspore.train.quant`."""

    def _activation(self, activation: Cell) -> Cell:
        kind = ActQuant if type(activation) in _ROUNDED_AFTER else _ROUNDED_ON_BOTH_SIDES.get(type(activation))
        return kind(activation, 0.999, self.quant_config, self.act_dtype) if kind else super()._activation(activation)

    def _name_for(self, attribute: str, operator: Primitive) -> str | None:
        return {**_ARITHMETIC, "Add": "tensor_add"}.get(operator.name)


def convert_quant_network(
    network: Cell,
    bn_fold: bool | None = None,
    freeze_bn: int | None = None,
    quant_delay: Any = (0, 0),
    num_bits: Any = (8, 8),
    per_channel: Any = (False, False),
    symmetric: Any = (False, False),
    narrow_range: Any = (False, False),
) -> Cell:
    """QuantizationAwareTraining as it was up to 1.0."""
    if bn_fold is None:
        bn_fold = not differences.CONVERSION_DOES_NOT_FOLD
    if freeze_bn is None:
        freeze_bn = 0 if differences.CONVERSION_DOES_NOT_FOLD else 10000000
    dtypes = [with_bits(bits) for bits in for_both("num_bits", num_bits)]
    settings = bn_fold, freeze_bn, quant_delay, dtypes, per_channel, symmetric, narrow_range
    return _EarlyConversion(*settings, one_conv_fold=False).quantize(network)
