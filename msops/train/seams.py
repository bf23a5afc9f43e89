"""Private steps of MindSpore's Model, which a subclass calls from a loop of its own, or overrides."""

from __future__ import annotations

import inspect
from typing import Any

from ..core.settings.context import ParallelMode
from ..nn.cell import Cell
from .callbacks.base import as_list
from .sinking import DatasetHelper, connect_network_with_dataset

__all__: list[str] = []

_SETTINGS = "dataset", "dataset_sink_mode", "sink_size", "epoch_num", "dataset_helper"


class Seams:
    _train_network: Cell
    _eval_network: Any
    _loss_scale_manager: Any
    _parallel_mode: str
    _device_number: int
    _is_training = False  # whether training was the last to set the cells' mode
    _current_epoch_num = _current_step_num = epoch_iter = 0
    enable_recovery = need_load_ckpt = False

    _transform_callbacks = staticmethod(as_list)

    def _exec_preprocess(self, *args: Any, **given: Any) -> tuple[DatasetHelper, Cell]:
        """What to iterate over, and the cell to call with each item. Early releases also took that cell and a phase."""
        first = ("network", "is_train", "phase") if args and isinstance(args[0], Cell) else ("is_train",)
        given.update(zip((*first, *_SETTINGS), args))
        is_train, dataset, sinks = given["is_train"], given["dataset"], given["dataset_sink_mode"]
        network = given.get("network", self._train_network if is_train else self._eval_network)
        if sinks and not is_train:
            dataset.__loop_size__ = 1
        helper = given.get("dataset_helper") or DatasetHelper(dataset, sinks, given.get("sink_size", -1))
        if sinks:
            network = connect_network_with_dataset(network, helper)
        self._is_training = is_train
        network.set_train(is_train).phase = given.get("phase", "train" if is_train else "eval")
        return helper, network

    def _prepared(self, is_train: bool, dataset: Any, **settings: Any) -> tuple[DatasetHelper, Cell]:
        """Call `_exec_preprocess` in the form that an override has."""
        if "phase" in inspect.signature(self._exec_preprocess).parameters:
            network, phase = (self._train_network, "train") if is_train else (self._eval_network, "eval")
            settings.update(network=network, phase=phase)
        return self._exec_preprocess(is_train=is_train, dataset=dataset, **settings)

    def _check_network_mode(self, network: Cell, is_train: bool) -> Cell:
        if self._is_training != is_train:
            self._is_training = is_train
            network.set_train(is_train)
        return network

    def _get_scaling_sens(self) -> float:
        scale = self._loss_scale_manager.get_loss_scale() if self._loss_scale_manager else 1
        return scale / self._device_number if self._parallel_mode == ParallelMode.DATA_PARALLEL else scale

    def _needless(self, *_: Any) -> None:
        """These served a device's queue, a cache of embeddings, or recovery after a node had failed."""

    _check_reuse_dataset = _flush_from_cache = _check_for_graph_cell = _check_methods_for_custom_callbacks = _needless
    _check_enable_recovery = _check_need_load_ckpt = _needless
    _reset_training_step_for_abnormal_process = _reset_training_step_for_normal_process = _needless
