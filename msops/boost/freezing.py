"""Gradient freezing: some steps train only the later layers, which saves the rest of the backward pass."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.checks import checked
from ..core.tensor import Tensor
from ..core.weights.parameter import Parameter
from ..nn.cell import Cell
from ..nn.optim.optimizer import Optimizer
from .optimizers import OptimizerProcess, ParameterProcess

__all__ = ["FreezeOpt", "GradientFreeze"]


class FreezeOpt(Cell):
    """An optimizer like `opt` for each list of parameters, with its own moments. `train_strategy` picks one a step."""

    updates_weights = True

    @checked
    def __init__(
        self,
        opt: Optimizer,
        train_parameter_groups: Sequence[Sequence[Any]] | None = None,
        train_strategy: Sequence[int] | Tensor | None = None,
    ) -> None:
        super().__init__()
        if train_strategy is not None and train_parameter_groups is None:
            raise ValueError("a 'train_strategy' needs 'train_parameter_groups' to pick from")
        process = OptimizerProcess(opt)
        self.single_opt, rates = process.single_opt, process.learning_rate
        self.parameters = opt.parameters
        picks = None if train_strategy is None else np.array(train_strategy, np.int32)
        self.train_strategy = None if picks is None else Tensor(picks)
        listed = np.array(rates if isinstance(rates, list) or getattr(rates, "shape", ()) != () else [])
        self.opts: list[Optimizer] = []
        for number, parameters in enumerate(train_parameter_groups or [opt.parameters]):
            process.origin_params, process.learning_rate = list(parameters), rates
            if picks is not None and 0 < len(listed) <= len(picks):
                # Each optimizer counts only its own steps, so it gets only their rates.
                process.learning_rate = listed[picks[: len(listed)] == number].tolist() or rates
            self.opts.append(process.generate_new_optimizer())


class GradientFreeze:
    """Cuts a network into `param_groups` stages. The share `freeze_p` of the steps trains all of them.

    The other steps start at a later stage: in turn if `freeze_type` is 0, and at a random one if it is 1.
    """

    def __init__(self, param_groups: int, freeze_type: int, freeze_p: float, total_steps: int) -> None:
        self._param_groups, self._schedule = param_groups, (freeze_type, freeze_p, total_steps)

    def split_parameters_groups(self, net: Cell, freeze_para_groups_number: int) -> list[list[Parameter]]:
        """For each stage, the parameters from there on. A layer's weight stays with its bias and its BatchNorm."""
        weights, starts = net.trainable_params(), [0]
        for position, weight in enumerate(weights):
            if position >= starts[-1] + 3 and "bn" not in weight.name and "bias" not in weight.name:
                starts.append(position)
        stride = len(starts) // freeze_para_groups_number
        return [weights[starts[stage * stride] :] for stage in range(freeze_para_groups_number)]

    def generate_freeze_index_sequence(
        self, parameter_groups_number: int, freeze_strategy: int, freeze_p: float, total_steps: int
    ) -> list[int]:
        """The stage at which each step starts."""
        count, later = int(total_steps * 1.01), np.arange(1, parameter_groups_number)
        if not len(later):
            return [0] * count
        if freeze_strategy == 0:
            cycle = [0] * int(freeze_p * len(later) // (1 - freeze_p)) + later.tolist()
            return cycle * -(-count // len(cycle))
        if freeze_strategy != 1:
            raise ValueError(f"'freeze_type' must be 0 or 1, but got {freeze_strategy}")
        stages, frozen = np.zeros(count, int), list[int]()
        for step in range(1, count):
            if len(frozen) / step < 1 - freeze_p:
                frozen.append(step)
        stages[frozen] = np.random.choice(later[::-1], len(frozen), p=later / later.sum())
        return stages.tolist()

    def freeze_generate(self, network: Cell, optimizer: Optimizer) -> tuple[Cell, FreezeOpt]:
        """The network as it is, and a FreezeOpt for it."""
        origin = OptimizerProcess(optimizer).origin_params
        stages = self.split_parameters_groups(network, self._param_groups)
        groups = [ParameterProcess.generate_group_params(weights, origin) for weights in stages]
        strategy = self.generate_freeze_index_sequence(self._param_groups, *self._schedule)
        return network, FreezeOpt(optimizer, groups, strategy)
