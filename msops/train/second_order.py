"""Training with the THOR optimizer, which in sink mode measures curvature in only one step of every `frequency`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..core.settings import context, differences
from ..nn.cell import Cell
from ..nn.layers.second_order import ConvertNetUtils
from ..nn.optim.second_order import Thor
from ..nn.wrappers.steps import TrainOneStepCell
from ..ops.primitives.control.queues import Row
from .callbacks.base import RunState
from .model import Model
from .sinking import DatasetHelper as PlainHelper
from .sinking import connect_network_with_dataset

__all__ = ["ConvertModelUtils", "ConvertNetUtils"]


class DatasetHelper(PlainHelper):
    """On Ascend, calls of `dataset.__loop_size__` and of `iter_first_order` steps take turns. The GPU gets rows."""

    def __init__(
        self,
        dataset: Any,
        dataset_sink_mode: bool = True,
        sink_size: int = -1,
        epoch_num: int = 1,
        iter_first_order: int = 1,
    ) -> None:
        super().__init__(dataset, dataset_sink_mode, sink_size, epoch_num)
        if not self.gives_rows and hasattr(dataset, "__loop_size__"):
            steps = sink_size if sink_size > 0 else dataset.get_dataset_size()
            self.calls = 2 * (steps // (dataset.__loop_size__ + iter_first_order))
        dataset.__transfer_dataset__ = self.queue

    def _sinks_single_steps(self) -> bool:
        return bool(differences.THOR_SINKS_SINGLE_STEPS)


class _Cycles(PlainHelper):
    """Whole cycles of one measuring step and then the others. What is left of `sink_size` waits for the next epoch."""

    def __init__(self, network: Cell, dataset: Any, sink_size: int, frequency: int) -> None:
        if sink_size < frequency:
            raise ValueError(f"an epoch of {sink_size} steps has no room for THOR's 'frequency' of {frequency}")
        super().__init__(dataset, sink_size=sink_size)
        self.network = connect_network_with_dataset(network, self)
        self._phases = [("train0", 1), ("train1", frequency - 1)] * (sink_size // frequency)

    def __iter__(self) -> Iterator[Row]:
        assert self.queue
        for phase, steps in self._phases:
            self.network.phase, self.queue.loop_size = phase, steps
            yield ()


class ModelThor(Model):
    """Callbacks hear of the end of the measuring step, and of the last step of each cycle."""

    def _train_dataset_sink_process(  # type: ignore[override]
        self, epoch: int, train_dataset: Any, list_callback: Any, cb_params: RunState, sink_size: int = -1, *later: Any
    ) -> None:
        optimizer = self._thor()
        optimizer.follows_frequency = True
        if differences.THOR_IS_ASCENDS and context.in_graph_mode():
            cycles = _Cycles(self._train_network, train_dataset, sink_size, optimizer.frequency)
            self._run_epochs(epoch, cycles.network, cycles, list_callback, cb_params, *later)
        else:
            helper = DatasetHelper(train_dataset, sink_size=sink_size)
            network = connect_network_with_dataset(self._train_network, helper)
            self._run_epochs(epoch, network, helper, list_callback, cb_params, *later)

    def _thor(self) -> Thor:
        return self._optimizer or self._network.optimizer

    def _is_reported(self, run: RunState) -> bool:
        return not run.dataset_sink_mode or run.cur_step_num % self._thor().frequency in (0, 1)


class ConvertModelUtils:
    """Prepares a Model for the THOR optimizer."""

    @staticmethod
    def convert_to_thor_model(
        model: Model,
        network: Cell,
        loss_fn: Any = None,
        optimizer: Any = None,
        metrics: Any = None,
        amp_level: Any = "O0",
        loss_scale_manager: Any = None,
        keep_batchnorm_fp32: bool = False,
    ) -> Model:
        """A new Model if the optimizer is THOR, and otherwise `model`."""
        if not isinstance(optimizer, Thor):
            return model
        if isinstance(network, TrainOneStepCell):
            return ModelThor(network)
        settings: dict[str, Any] = {
            "loss_scale_manager": loss_scale_manager,
            "keep_batchnorm_fp32": keep_batchnorm_fp32,
        }
        return ModelThor(network, loss_fn, optimizer, metrics, amp_level=amp_level, **settings)
