"""What all optimizers share: parameter groups, learning rates, weight decay and loss scale."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal
from weakref import WeakKeyDictionary

from ...core.checks import Positive, checked, describe, requirement
from ...core.registry import op
from ...core.settings import context, differences
from ...core.settings.context import ParallelMode
from ...core.sparse.rows import RowTensor
from ...core.state import changed
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.parameter import Parameter, ParameterTuple
from ...ops.composite.maps import HyperMap, Map
from ..cell import Cell
from ..layers.containers import CellList
from ._groups import Group, listed, membership
from ._settings import StoredRate, kept_decay, kept_rate

__all__ = ["Optimizer"]

Gradients = Sequence[Any]


#: How each optimizer was made, for `boost`, which builds it again. They are kept apart, since they may not pickle.
constructor_arguments: WeakKeyDictionary[Any, tuple[Any, dict[str, Any]]] = WeakKeyDictionary()


class Optimizer(Cell):
    """Called with a gradient for each of `parameters`, it updates them.

    `parameters` may instead be groups: dicts with "params", and their own "lr", "weight_decay" or
    "grad_centralization". A learning rate is a number, a value for each step, or a cell that is given the step.
    A weight decay is a number, or such a cell.
    """

    updates_weights = _is_device = True
    use_parallel = False  # every rank makes the whole update, which gives the same numbers as sharing it out
    _support_parallel_optimizer = False
    _reads_step = False  # whether the rule needs `global_step` even at a constant rate

    def __new__(cls, *args: Any, **kwargs: Any):  # type: ignore[no-untyped-def]  # editors infer the subclass
        made = super().__new__(cls)
        constructor_arguments[made] = args, kwargs
        return made

    @checked
    def __init__(
        self, learning_rate: Any, parameters: Any, weight_decay: Any = 0.0, loss_scale: Positive = 1.0
    ) -> None:
        super().__init__(auto_prefix=False)
        given = listed(parameters)
        self.is_group = isinstance(given[0], dict)
        groups: list[Group] = given if self.is_group else [{"params": given}]
        members = list(membership(groups).items()) if self.is_group else [(weight, 0) for weight in given]
        positions = [position for _, position in members]
        self.is_group_params_ordered = any("order_params" in group for group in groups)
        self.loss_scale, self.need_scale = float(loss_scale), loss_scale != 1
        self.reciprocal_scale: Any = Tensor(1 / loss_scale, mstype.float32)

        # Parameters are listed, and so saved, in the order in which they are set.
        self.global_step: Any = Parameter(Tensor([0], mstype.int32), name="global_step")
        self._set_rates(learning_rate, groups, positions)
        self.parameters = self._parameters = ParameterTuple(weight for weight, _ in members)
        self.param_length = len(members)
        self._set_decays(weight_decay, groups, positions)
        if differences.CONSTANT_RATES_COUNT_NO_STEPS and not (
            self._reads_step or self._is_dynamic_lr_or_weight_decay()
        ):
            self.global_step = None
        self.grad_centralization_flags = tuple(groups[i].get("grad_centralization", False) for i in positions)
        self.grad_centralization = any(self.grad_centralization_flags)
        self._target, self._unique = context.get_context("device_target"), True
        self._check_parallel_optimizer()

        # For subclasses.
        self.optim_filter = (True,) * self.param_length
        self.ps_parameters = tuple(weight.is_param_ps for weight in self.parameters)
        self.cache_enable = tuple(weight.cache_enable for weight in self.parameters)
        self.assignadd, self.global_step_increase_tensor = op.AssignAdd(), Tensor(1, mstype.int32)
        self.map_, self.map_reverse = Map(), Map(reverse=True)
        self.hyper_map, self.hyper_map_reverse = HyperMap(), HyperMap(reverse=True)
        if self.is_group:
            self.group_params = list(self.parameters)
            self.group_grad_centralization = list(self.grad_centralization_flags)

    def _set_rates(self, default: Any, groups: list[Group], positions: list[int]) -> None:
        def kept(rate: Any, name: str) -> Any:
            return self._build_single_lr(self._preprocess_single_lr(rate), name)

        shared = kept(default, "learning_rate")
        own = {i: kept(group["lr"], f"learning_rate_group_{i}") for i, group in enumerate(groups) if "lr" in group}
        rates = [shared, *own.values()]
        if len({rate.learning_rate.size for rate in rates if isinstance(rate, StoredRate)}) > 1:
            raise ValueError("the groups' lists of learning rates must have one length")
        self.is_group_lr, self.dynamic_lr = bool(own), any(isinstance(rate, Cell) for rate in rates)
        self.group_lr: list[Any] = [own.get(i, shared) for i in positions]
        self.learning_rate: Any
        if not self.is_group_lr:
            self.learning_rate = shared
        elif not self.dynamic_lr:
            self.learning_rate = ParameterTuple(self.group_lr)
        else:
            cells = {id(rate): rate if isinstance(rate, Cell) else StoredRate(rate) for rate in rates}
            self.group_lr = [cells[id(rate)] for rate in self.group_lr]
            self.learning_rate = CellList(self.group_lr, auto_prefix=False)

    def _preprocess_single_lr(self, learning_rate: Any) -> Any:
        """With the next, the way by which a subclass gives itself another rate."""
        if isinstance(learning_rate, (Cell, list, tuple)) or getattr(learning_rate, "ndim", 0) > 0:
            self.dynamic_lr = True
        return learning_rate

    _build_single_lr = staticmethod(kept_rate)

    def _preprocess_weight_decay(self, weight_decay: Any) -> Any:
        return kept_decay(weight_decay, self.loss_scale)

    def _set_decays(self, default: Any, groups: list[Group], positions: list[int]) -> None:
        shared = self._preprocess_weight_decay(default)
        by_group = [self._preprocess_weight_decay(g["weight_decay"]) if "weight_decay" in g else shared for g in groups]
        self.group_weight_decay = [by_group[i] for i in positions]
        is_active = tuple(isinstance(decay, Cell) or float(decay) > 0 for decay in self.group_weight_decay)
        self.exec_weight_decay = any(is_active)
        is_scheduled = tuple(isinstance(decay, Cell) for decay in self.group_weight_decay)
        self.dynamic_weight_decay = any(is_scheduled)
        self.dynamic_decay_flags = is_scheduled if self.is_group else is_scheduled[0]
        self.weight_decay: Any = tuple(self.group_weight_decay) if self.is_group else shared
        self.weight_decay_tensor_tuple = tuple(self.group_weight_decay)
        self.weight_decay_tensor: Any = None if isinstance(shared, Cell) else shared
        by_name = tuple("beta" not in weight.name and "gamma" not in weight.name for weight in self.parameters)
        self.decay_flags = is_active if self.is_group else by_name

    def _check_parallel_optimizer(self) -> None:
        setting = context.get_auto_parallel_context
        if not setting("enable_parallel_optimizer"):
            return
        mode = setting("parallel_mode")
        if mode in (ParallelMode.STAND_ALONE, ParallelMode.HYBRID_PARALLEL):
            raise RuntimeError(f"'enable_parallel_optimizer' does not go with the parallel mode {mode}")
        if mode != ParallelMode.DATA_PARALLEL:
            return
        if not self._support_parallel_optimizer or self._target != "Ascend":
            raise RuntimeError(f"'enable_parallel_optimizer' cannot share out {self.cls_name} on {self._target}")
        if setting("device_num") > self.param_length:
            raise RuntimeError("'enable_parallel_optimizer' needs at least one parameter for each device")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with changed(tape=None):
            return super().__call__(*args, **kwargs)

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"{self.cls_name} has no update rule: give it a `construct` method")

    @property
    def target(self) -> str:
        """Where sparse updates would run. That changes no number."""
        return self._target

    @target.setter
    def target(self, value: str) -> None:
        self._set_base_target(value)

    def _set_base_target(self, value: str) -> None:
        self._target = requirement(Literal["CPU", "GPU", "Ascend"]).enforce("target", value)
        self._is_device = value != "CPU"

    @property
    def unique(self) -> bool:
        """Whether a sparse gradient may repeat an index. The repeats are added up either way."""
        return self._unique

    @unique.setter
    def unique(self, value: bool) -> None:
        self._unique = requirement(bool).enforce("unique", value)

    def get_lr(self) -> Any:
        """This step's rate, or with group rates one for each parameter. Under any schedule, it counts the step."""
        rate = self._current(self.learning_rate) if self.dynamic_lr else self.learning_rate
        if self._is_dynamic_lr_or_weight_decay():
            op.assign_add(self.global_step, self.global_step_increase_tensor)
        return rate

    def get_weight_decay(self) -> Any:
        """This step's decay times the loss scale, or with groups one for each parameter."""
        return self._current(self.weight_decay) if self.dynamic_weight_decay else self.weight_decay

    def _is_dynamic_lr_or_weight_decay(self) -> bool:
        return self.dynamic_lr or self.dynamic_weight_decay

    def _current(self, setting: Any) -> Any:
        if isinstance(setting, (tuple, CellList)):
            distinct = {id(item): item for item in setting}  # a group's schedule runs once
            values = {key: self._current(item) for key, item in distinct.items()}
            return tuple(values[id(item)] for item in setting)
        value = setting(self.global_step.snapshot()) if isinstance(setting, Cell) else setting
        return value.reshape(()) if isinstance(value, Tensor) and value.shape == (1,) else value

    @checked
    def get_lr_parameter(self, param: Parameter | list[Parameter]) -> Any:
        """The parameter or the schedule that holds this weight's rate; for a list of weights, a list."""
        if isinstance(param, list):
            return [self.get_lr_parameter(weight) for weight in param]
        for weight, rate in zip(self.parameters, self._for_each(self.learning_rate)):
            if weight is param:
                return rate.learning_rate if isinstance(rate, StoredRate) else rate
        raise ValueError(f"{param.name} is not among this optimizer's parameters")

    def _for_each(self, setting: Any) -> Sequence[Any]:
        """A rate or a decay that may be shared, as one value for each parameter."""
        return tuple(setting) if isinstance(setting, (tuple, CellList)) else (setting,) * len(self.parameters)

    def decay_weight(self, gradients: Gradients) -> Gradients:
        """gradient + weight_decay · weight, for each weight that decays."""

        def decayed(gradient: Any, weight: Parameter, decay: Any, applies: bool) -> Any:
            if not applies:
                return gradient
            rows = op.gather(weight, gradient.indices, 0) if isinstance(gradient, RowTensor) else weight
            return on_values(gradient, lambda g: g + rows * float(decay))

        if not self.exec_weight_decay:
            return gradients
        return self.map_(decayed, gradients, self.parameters, self._for_each(self.get_weight_decay()), self.decay_flags)

    def gradients_centralization(self, gradients: Gradients) -> Gradients:
        """Take each row's mean from it. MindSpore did so only if the second axis was a multiple of 16."""

        def centred(gradient: Any, applies: bool) -> Any:
            if applies and differences.CENTRALIZATION_IS_BY_LAST_AXIS:
                return on_values(gradient, lambda g: g - op.ReduceMean(keep_dims=True)(g, -1))
            if not applies or len(gradient.shape) < 2 or gradient.shape[1] % 16:
                return gradient
            return on_values(gradient, lambda g: g - op.ReduceMean(keep_dims=True)(g, tuple(range(1, g.ndim))))

        return self.map_(centred, gradients, self.grad_centralization_flags) if self.grad_centralization else gradients

    def scale_grad(self, gradients: Gradients) -> Gradients:
        """gradient / loss_scale, for each weight."""
        factor = float(self.reciprocal_scale) if self.need_scale else 1
        return gradients if factor == 1 else tuple(on_values(gradient, lambda g: g * factor) for gradient in gradients)

    def _grad_sparse_indices_deduplicate(self, gradients: Gradients) -> Gradients:
        def merged(gradient: RowTensor) -> RowTensor:
            indices, places = op.Unique()(gradient.indices)
            return RowTensor(indices, op.unsorted_segment_sum(gradient.values, places, len(indices)), gradient.shape)

        return tuple(merged(gradient) if isinstance(gradient, RowTensor) else gradient for gradient in gradients)

    def flatten_gradients(self, gradients: Gradients) -> Gradients:
        """Weights are never packed into one buffer, so their gradients stay apart too."""
        return gradients

    def broadcast_params(self, optim_result: Any) -> list[tuple[Parameter, ...]]:
        """Every rank has updated every weight, so it already holds what the others would send."""
        return [self.parameters]

    def _require_one_each(self, gradients: Gradients) -> None:
        if not isinstance(gradients, (tuple, list)):
            raise TypeError(f"{self.cls_name} needs a tuple of gradients, but got {describe(gradients)}")
        if len(gradients) != len(self.parameters):
            raise ValueError(f"{self.cls_name} needs {len(self.parameters)} gradients, but got {len(gradients)}")


def on_values(gradient: Any, function: Callable[[Tensor], Tensor]) -> Any:
    """Apply a function to a gradient, or to the rows of a sparse one."""
    if isinstance(gradient, RowTensor):
        return RowTensor(gradient.indices, function(gradient.values), gradient.dense_shape)
    return function(gradient)
