"""The step that the built-in optimizers have in common."""

from collections.abc import Callable
from typing import Annotated, Any

from ...core.checks import Must
from ...core.sparse.rows import RowTensor
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter
from .optimizer import Gradients, Optimizer

Beta = Annotated[float, Must("above 0 and below 1", lambda x: 0 < x < 1)]
Filter = Callable[[Parameter], bool]


class PerWeight(Optimizer):
    """Treats the gradients, and then updates one weight at a time."""

    #: Whether `_update` takes a RowTensor. Otherwise it gets the dense gradient that one stands for.
    _takes_rows = False

    def construct(self, gradients: Gradients) -> tuple[bool, ...]:
        self._require_one_each(gradients)
        if not self._takes_rows:
            gradients = tuple(g.to_dense() if isinstance(g, RowTensor) else g for g in gradients)
        gradients = self._treated(gradients)
        rates = self._for_each(self._start_step())
        for i, (weight, gradient, rate) in enumerate(zip(self.parameters, gradients, rates)):
            self._update(i, weight, gradient, rate)
        return (True,) * len(gradients)

    def _treated(self, gradients: Gradients) -> Gradients:
        return self.scale_grad(self.gradients_centralization(self.decay_weight(gradients)))

    def _start_step(self) -> Any:
        """Move on whatever all weights share, and give the learning rate."""
        return self.get_lr()

    def _update(self, i: int, weight: Parameter, gradient: Any, rate: Any) -> None:
        raise NotImplementedError

    def _count_step(self) -> None:
        """For rules that read `global_step`: `get_lr` counts only if something is scheduled."""
        if not self._is_dynamic_lr_or_weight_decay():
            self.assignadd(self.global_step, self.global_step_increase_tensor)

    def _filter_decay(self, decay_filter: Filter | None) -> None:
        """Early releases chose the decayed weights with a function, where later ones have groups."""
        if decay_filter is not None:
            if self.is_group:
                raise RuntimeError(f"{self.cls_name} takes parameter groups or 'decay_filter', but not both")
            self.decay_flags = self.decay_flag = tuple(bool(decay_filter(weight)) for weight in self.parameters)

    def _require_floats(self, **settings: float) -> None:
        """Where MindSpore refused an int."""
        for name, value in settings.items():
            if isinstance(value, int):
                raise TypeError(f"For '{self.cls_name}', '{name}' must be a float, but got {value}; write {value}.0")


def single(value: Any) -> Tensor:
    return Tensor(value, mstype.float32)
