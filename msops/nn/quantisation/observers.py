"""An observer keeps the range of a weight or an activation, and rounds it. A config says how to make observers."""

from __future__ import annotations

import functools
from typing import Any, Literal, NamedTuple

import numpy as np

from ...core.checks import NonNegativeInt, PositiveInt, Probability, checked, describe
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.weights.parameter import Parameter
from ..cell import Cell
from .dtypes import QuantDtype, with_bits

__all__ = ["FakeQuantWithMinMax", "FakeQuantWithMinMaxObserver"]

Bound = float | list[float]
LEARNED = "LEARNED_SCALE"


class Recipe(functools.partial[Any]):
    """An observer's class with some of its arguments."""

    @property
    def p(self) -> Recipe:
        return self

    def partial_init(self, **settings: Any) -> Recipe:
        return Recipe(self.func, **{**self.keywords, **settings})


class UniformQuantObserver(Cell):
    """The settings of an observer whose levels are evenly spaced."""

    def __init__(
        self,
        quant_dtype: QuantDtype = QuantDtype.INT8,
        per_channel: bool = False,
        symmetric: bool = False,
        narrow_range: bool = False,
        num_channels: int = 1,
    ) -> None:
        super().__init__()
        self.quant_dtype, self.per_channel, self.num_channels = quant_dtype, per_channel, num_channels
        self.symmetric, self.narrow_range = symmetric, narrow_range

    @classmethod
    def partial_init(cls, **settings: Any) -> Recipe:
        return Recipe(cls, **settings)

    @property
    def num_bits(self) -> int:
        return self.quant_dtype.num_bits


class FakeQuantWithMinMaxObserver(UniformQuantObserver):
    """Rounds its input to the levels from `minq` to `maxq`.

    In training that range follows the input's, or with `mode="LEARNED_SCALE"` is trained by its gradient.
    """

    @checked
    def __init__(
        self,
        min_init: Bound = -6,
        max_init: Bound = 6,
        ema: bool = False,
        ema_decay: Probability = 0.999,
        per_channel: bool = False,
        channel_axis: NonNegativeInt = 1,
        num_channels: PositiveInt = 1,
        quant_dtype: QuantDtype = QuantDtype.INT8,
        symmetric: bool = False,
        narrow_range: bool = False,
        quant_delay: NonNegativeInt = 0,
        neg_trunc: bool = False,
        mode: Literal["DEFAULT", "LEARNED_SCALE"] = "DEFAULT",
    ) -> None:
        super().__init__(quant_dtype, per_channel, symmetric, narrow_range, num_channels)
        self.ema, self.ema_decay, self.channel_axis = ema, ema_decay, channel_axis
        self.quant_delay, self.neg_trunc, self.mode = quant_delay, neg_trunc, mode
        is_learned = mode == LEARNED
        if is_learned and (not symmetric or narrow_range == neg_trunc):
            raise ValueError(f"{LEARNED} needs 'symmetric', and either 'narrow_range' or 'neg_trunc' but not both")
        low, high = self._range(min_init, max_init)
        self.minq = Parameter(low, "minq" if is_learned else "quant_min", is_learned)
        self.maxq = Parameter(high, "maxq" if is_learned else "quant_max", is_learned)

        kind, axis = ("PerChannel", {"channel_axis": channel_axis}) if per_channel else ("PerLayer", {})
        if is_learned:
            self.quant_max = Parameter(self._top_level(), "quant_max", requires_grad=False)
            rounding = functools.partial(getattr(op, f"FakeLearnedScaleQuant{kind}"), quant_delay, neg_trunc)
        else:
            self.ema_update = getattr(op, f"MinMaxUpdate{kind}")(ema, ema_decay, **axis)
            settings = self.num_bits, ema, ema_decay, quant_delay, symmetric, narrow_range
            rounding = functools.partial(getattr(op, f"FakeQuant{kind}"), *settings)
        self.fake_quant_train, self.fake_quant_infer = rounding(training=True, **axis), rounding(training=False, **axis)

    def _range(self, min_init: Bound, max_init: Bound) -> tuple[Tensor, Tensor]:
        self.min_init, self.max_init = min_init, max_init
        count = self.num_channels if self.per_channel else 1
        if any(isinstance(bound, list) and len(bound) != count for bound in (min_init, max_init)):
            raise ValueError(f"a list of bounds must be {count} long, but got {describe((min_init, max_init))}")
        low = np.full(count, 0 if self.mode == LEARNED and self.neg_trunc else min_init, np.float32)
        high = np.full(count, max_init, np.float32)
        if not (low < high).all():
            raise ValueError(f"'min_init' must be below 'max_init', but got {describe((min_init, max_init))}")
        return Tensor(low), Tensor(high)

    def _top_level(self) -> Tensor:
        bits = self.num_bits if self.neg_trunc else self.num_bits - 1  # otherwise one holds the sign
        return Tensor(np.array([2**bits - 1], np.float32))

    def reset(self, quant_dtype: QuantDtype = QuantDtype.INT8, min_init: Bound = -6, max_init: Bound = 6) -> None:
        """Start a learned range again, for another number of bits."""
        if self.mode != LEARNED:
            raise ValueError(f"only an observer of mode {LEARNED} can be reset")
        low, high = self._range(min_init, max_init)
        self.quant_dtype = quant_dtype
        for parameter, value in (self.minq, low), (self.maxq, high), (self.quant_max, self._top_level()):
            parameter.set_data(value)

    def construct(self, x: Tensor) -> Tensor:
        rounding = self.fake_quant_train if self.training else self.fake_quant_infer
        if self.mode == LEARNED:
            if self.training and not self.neg_trunc:
                op.assign(self.minq, -self.maxq)
            return rounding(x, self.maxq, self.quant_max)
        if self.training:
            self.minq, self.maxq = self.ema_update(x, self.minq, self.maxq)
        return rounding(x, self.minq, self.maxq)

    def extend_repr(self) -> str:
        names = "quant_dtype", "symmetric", "narrow_range", "ema", "per_channel", "quant_delay", "min_init", "max_init"
        return ", ".join(f"{name}={getattr(self, name)}" for name in names)


class FakeQuantWithMinMax(FakeQuantWithMinMaxObserver):
    """The observer up to 1.0, which took `num_bits` in place of `quant_dtype`."""

    def __init__(
        self,
        min_init: float = -6,
        max_init: float = 6,
        ema: bool = False,
        ema_decay: float = 0.999,
        per_channel: bool = False,
        channel_axis: int = 1,
        num_channels: int = 1,
        num_bits: int = 8,
        symmetric: bool = False,
        narrow_range: bool = False,
        quant_delay: int = 0,
    ) -> None:
        channels = per_channel, channel_axis, num_channels
        super().__init__(
            min_init, max_init, ema, ema_decay, *channels, with_bits(num_bits), symmetric, narrow_range, quant_delay
        )


class QuantConfig(NamedTuple):
    weight: Any
    activation: Any


quant_config_default = QuantConfig(*[FakeQuantWithMinMaxObserver.partial_init()] * 2)


def for_both(name: str, setting: Any) -> tuple[Any, Any]:
    """A setting for weights and for activations, from a pair or from one for both."""
    values = setting if isinstance(setting, (tuple, list)) else [setting]
    if len(values) not in (1, 2):
        raise ValueError(f"'{name}' takes one value for weights and one for activations, but got {describe(setting)}")
    return values[0], values[-1]


def create_quant_config(
    quant_observer: Any = (FakeQuantWithMinMaxObserver, FakeQuantWithMinMaxObserver),
    quant_delay: Any = (0, 0),
    quant_dtype: Any = (QuantDtype.INT8, QuantDtype.INT8),
    per_channel: Any = (False, False),
    symmetric: Any = (False, False),
    narrow_range: Any = (False, False),
    mode: str = "DEFAULT",
) -> QuantConfig:
    """Each pair holds the setting for weights, then that for activations."""
    if for_both("per_channel", per_channel)[1]:
        raise ValueError("activations cannot be quantised per channel: the second of 'per_channel' must be False")
    pairs = {
        "quant_delay": quant_delay,
        "quant_dtype": quant_dtype,
        "per_channel": per_channel,
        "symmetric": symmetric,
        "narrow_range": narrow_range,
    }
    weight, activation = (
        observer.partial_init(mode=mode, **{name: for_both(name, pair)[side] for name, pair in pairs.items()})
        for side, observer in enumerate(for_both("quant_observer", quant_observer))
    )
    return QuantConfig(weight, activation)


def _from_flags(
    per_channel: bool = False,
    num_bits: int = 8,
    symmetric: bool = False,
    narrow_range: bool = False,
    quant_delay: int = 0,
) -> tuple[QuantConfig, QuantDtype | None]:
    recipe = FakeQuantWithMinMaxObserver.partial_init(
        per_channel=per_channel, symmetric=symmetric, narrow_range=narrow_range, quant_delay=quant_delay
    )
    return QuantConfig(recipe, recipe), with_bits(num_bits)


def _from_config(
    quant_config: QuantConfig = quant_config_default, quant_dtype: QuantDtype | None = None
) -> tuple[QuantConfig, QuantDtype | None]:
    if not isinstance(quant_config, QuantConfig):
        raise TypeError(f"'quant_config' must come from create_quant_config, but got {describe(quant_config)}")
    return quant_config, quant_dtype


def are_flags(args: tuple[Any, ...], named: dict[str, Any]) -> bool:
    return isinstance(args[0], bool) if args else not named.keys() <= {"quant_config", "quant_dtype"}


def config_and_dtype(args: tuple[Any, ...], named: dict[str, Any]) -> tuple[QuantConfig, QuantDtype | None]:
    """Read a layer's last arguments: `(quant_config, quant_dtype)`, or up to 1.0 those of `_from_flags`."""
    return _from_flags(*args, **named) if are_flags(args, named) else _from_config(*args, **named)
