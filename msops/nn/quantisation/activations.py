"""Activations and arithmetic whose result is rounded. Their last arguments are as in `layers`."""

from collections.abc import Callable
from typing import Any

from ...core.checks import describe
from ...core.registry import op
from ...core.settings import differences
from ...core.tensor import Tensor
from ..cell import Cell
from ..layers.activations import HSigmoid, HSwish, LeakyReLU, ReLU, ReLU6
from .dtypes import QuantDtype
from .observers import LEARNED, are_flags, config_and_dtype

__all__ = [
    "ActQuant",
    "HSigmoidQuant",
    "HSwishQuant",
    "LeakyReLUQuant",
    "MulQuant",
    "ReLU6Quant",
    "ReLUQuant",
    "TensorAddQuant",
]


def _recipe(ema: bool, ema_decay: float, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    config, dtype = config_and_dtype(args, named)
    return config.activation.partial_init(ema=ema, ema_decay=ema_decay, quant_dtype=dtype or QuantDtype.INT8)


class QuantisedActivation(Cell):
    def __init__(self, activation: Cell) -> None:
        super().__init__()
        if not isinstance(activation, Cell):
            raise TypeError(f"For '{self.cls_name}', 'activation' must be a Cell, but got {describe(activation)}")
        self.act = activation

    def get_origin(self) -> Cell:
        return self.act


class ActQuant(QuantisedActivation):
    """Rounds an activation's result, and with `fake_before` its input too.

    After `activation` come `(ema, ema_decay, fake_before, ...)`; up to 1.0 only `ema_decay`, and `ema` was always on.
    """

    def __init__(self, activation: Cell, *args: Any, **named: Any) -> None:
        super().__init__(activation)
        flags = {name: value for name, value in named.items() if name not in ("ema", "ema_decay", "fake_before")}
        if args:
            is_old = isinstance(args[0], float)
        else:
            is_old = are_flags((), flags) or bool(differences.QUANTISED_ACTIVATIONS_AVERAGE)
        make = self._make_old if is_old else self._make
        make(*args, **named)

    def _make_old(self, ema_decay: float = 0.999, *quantisation: Any, **named: Any) -> None:
        self.fake_before = False
        self.fake_quant_act = _recipe(True, ema_decay, quantisation, named)(min_init=0)

    def _make(
        self, ema: bool = False, ema_decay: float = 0.999, fake_before: bool = False, *quantisation: Any, **named: Any
    ) -> None:
        recipe, self.fake_before = _recipe(ema, ema_decay, quantisation, named), fake_before
        if fake_before:
            self.fake_quant_act_before = recipe()
        if recipe.keywords.get("mode") == LEARNED and type(self.act) in (ReLU, ReLU6):  # no level is spent below zero
            recipe = recipe.partial_init(neg_trunc=True, narrow_range=False)
        self.fake_quant_act = recipe()

    def construct(self, x: Tensor) -> Tensor:
        return self.fake_quant_act(self.act(self.fake_quant_act_before(x) if self.fake_before else x))


class _FixedActQuant(ActQuant):
    kind: type[Cell]

    def __init__(self, ema_decay: float = 0.999, *quantisation: Any, **named: Any) -> None:
        super().__init__(self.kind(), float(ema_decay), *quantisation, **named)


class ReLUQuant(_FixedActQuant):
    """ActQuant of a ReLU, in 0.5."""

    kind = ReLU


class ReLU6Quant(_FixedActQuant):
    """ActQuant of a ReLU6, in 0.5."""

    kind = ReLU6


class RoundedOnBothSides(QuantisedActivation):
    """Up to 1.0, what became ActQuant with `fake_before`. In 0.5 it made the activation itself."""

    kind: type[Cell]

    def __init__(self, *args: Any, activation: Cell | None = None, **named: Any) -> None:
        if args and isinstance(args[0], Cell):
            activation, args = args[0], args[1:]
        super().__init__(self.kind() if activation is None else activation)
        if not isinstance(self.act, self.kind):
            raise ValueError(f"{self.cls_name} needs a {self.kind.__name__}, but got {self.act.cls_name}")
        ema_decay = args[0] if args else named.pop("ema_decay", 0.999)
        recipe = _recipe(True, ema_decay, args[1:], named)
        self.fake_quant_act_before, self.fake_quant_act_after = recipe(), recipe()

    def construct(self, x: Tensor) -> Tensor:
        return self.fake_quant_act_after(self.act(self.fake_quant_act_before(x)))


class LeakyReLUQuant(RoundedOnBothSides):
    """A LeakyReLU whose input and result are rounded."""

    kind = LeakyReLU


class HSwishQuant(RoundedOnBothSides):
    """An HSwish whose input and result are rounded."""

    kind = HSwish


class HSigmoidQuant(RoundedOnBothSides):
    """An HSigmoid whose input and result are rounded."""

    kind = HSigmoid


class _Arithmetic(Cell):
    def __init__(self, ema_decay: float = 0.999, *quantisation: Any, **named: Any) -> None:
        super().__init__()
        self.fake_quant_act = _recipe(True, ema_decay, quantisation, named)()


class TensorAddQuant(_Arithmetic):
    """The rounded sum of two tensors."""

    def construct(self, x1: Tensor, x2: Tensor) -> Tensor:
        return self.fake_quant_act(op.add(x1, x2))


class MulQuant(_Arithmetic):
    """The rounded product of two tensors."""

    def construct(self, x1: Tensor, x2: Tensor) -> Tensor:
        return self.fake_quant_act(op.mul(x1, x2))


class RoundedResult(Cell):
    """What conversion puts in the place of an operator."""

    def __init__(self, subcell: Callable[..., Tensor], observer: Cell) -> None:
        super().__init__(auto_prefix=False)
        self.subcell, self.fake_quant_act = subcell, observer

    def construct(self, *inputs: Any) -> Tensor:
        return self.fake_quant_act(self.subcell(*inputs))
