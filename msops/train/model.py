"""Model: the loops that train a network.

Projects subclass it, so the private names here are MindSpore's, and the loops take the arguments that they took.
"""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from .. import boost
from ..communication.management import device_count, device_rank
from ..core.checks import NonNegativeInt, PositiveInt, checked, renamed
from ..core.settings import context, differences, log
from ..core.tensor import Tensor
from ..nn.cell import Cell
from ..nn.wrappers.feeding import DataWrapper
from ..nn.wrappers.steps import WithLossCell
from . import amp
from ._progress import NO_BAR, ProgressBar, listening
from .callbacks.base import CallbackList, RunContext, RunState, as_list
from .evaluation import Evaluator, Validation
from .sinking import DatasetHelper, SinkSize, sinking_is_possible, steps_in

__all__ = ["Model"]

_AMP_SETTINGS = {"loss_scale_manager", "keep_batchnorm_fp32"}


class Model(Evaluator):
    """With `loss_fn` and `optimizer` it builds the training step. Without them, `network` is that step already."""

    _progress = NO_BAR
    _compiled_modes: dict[Cell, bool] = {}

    @renamed(acc_level="boost_level")
    @checked
    def __init__(
        self,
        network: Cell,
        loss_fn: Any = None,
        optimizer: Any = None,
        metrics: Any = None,
        eval_network: Any = None,
        eval_indexes: Any = None,
        amp_level: Literal["O0", "O1", "O2", "O3", "auto"] = "O0",
        boost_level: Literal["O0", "O1", "O2"] = "O0",
        **kwargs: Any,
    ) -> None:
        self._check_kwargs(kwargs)
        self._check_amp_level_arg(optimizer, amp_level)
        if optimizer is None and kwargs.get("loss_scale_manager") is not None:
            log.warning("'loss_scale_manager' has no effect on a Model without an optimizer")
        self._network, self._loss_fn, self._optimizer, self._amp_level = network, loss_fn, optimizer, amp_level
        self._boost_level, self._metrics = boost_level, metrics
        self._loss_scale_manager, self._loss_scale_manager_set = None, False
        self._keep_bn_fp32 = True if differences.AUTO_LEVEL_KEEPS_BATCH_NORM else None
        self._process_amp_args(kwargs)
        self._parallel_mode = context.get_auto_parallel_context("parallel_mode")
        self._parameter_broadcast = context.get_auto_parallel_context("parameter_broadcast")
        self._device_number, self._global_rank = device_count(), device_rank()
        self._eval_network = eval_network
        self._build_boost_network(kwargs)
        self._train_network = self._build_train_network()
        self._build_eval_network(metrics, self._eval_network, eval_indexes)
        self._build_predict_network()

    def _check_kwargs(self, kwargs: dict[str, Any]) -> None:
        if unknown := kwargs.keys() - _AMP_SETTINGS - {"boost_config_dict"}:
            raise ValueError(f"Model has the settings {sorted(_AMP_SETTINGS)}, but got {sorted(unknown)}")

    def _check_amp_level_arg(self, optimizer: Any, amp_level: str) -> None:
        if optimizer is None and amp_level != "O0":
            log.warning(f"amp_level={amp_level!r} has no effect on a Model without an optimizer")

    def _process_amp_args(self, kwargs: dict[str, Any]) -> None:
        if differences.AUTO_LEVEL_KEEPS_BATCH_NORM and self._amp_level in ("O0", "O3"):
            self._keep_bn_fp32 = False
        self._keep_bn_fp32 = kwargs.get("keep_batchnorm_fp32", self._keep_bn_fp32)
        if "loss_scale_manager" in kwargs:
            self._loss_scale_manager, self._loss_scale_manager_set = kwargs["loss_scale_manager"], True

    def _build_boost_network(self, kwargs: dict[str, Any]) -> None:
        if self._boost_level == "O0":
            return
        booster = boost.AutoBoost(self._boost_level, kwargs.get("boost_config_dict"))
        if self._optimizer is None or (self._eval_network is None and self._metrics is None):
            log.warning("as in MindSpore, boosting needs an optimizer, and also 'metrics' or an 'eval_network'")
            return
        self._network, self._optimizer = booster.network_auto_process_train(self._network, self._optimizer)
        if self._eval_network is not None:
            self._eval_network = booster.network_auto_process_eval(self._eval_network)

    def _build_train_network(self) -> Cell:
        if self._optimizer is None:
            return self._network if self._loss_fn is None else WithLossCell(self._network, self._loss_fn)
        settings: dict[str, Any] = {"keep_batchnorm_fp32": self._keep_bn_fp32}
        if self._boost_level != "O0":
            settings["boost_level"] = self._boost_level
        if self._loss_scale_manager_set:
            settings["loss_scale_manager"] = self._loss_scale_manager
        return amp.build_train_network(self._network, self._optimizer, self._loss_fn, self._amp_level, **settings)

    @property
    def train_network(self) -> Cell:
        """The cell that makes one step of training."""
        return self._train_network

    @checked
    def train(
        self,
        epoch: PositiveInt,
        train_dataset: Any,
        callbacks: Any = None,
        dataset_sink_mode: bool = True,
        sink_size: SinkSize = -1,
        initial_epoch: NonNegativeInt = 0,
    ) -> None:
        """Run the epochs after `initial_epoch`, up to `epoch`. `sinking` explains the sink mode."""
        later: Any = {"initial_epoch": initial_epoch} if initial_epoch else {}  # an override from before 1.8 lacks it
        self._train(epoch, train_dataset, callbacks, dataset_sink_mode, sink_size, **later)

    @checked
    def fit(
        self,
        epoch: PositiveInt,
        train_dataset: Any,
        valid_dataset: Any = None,
        valid_frequency: PositiveInt | list[int] = 1,
        callbacks: Any = None,
        dataset_sink_mode: bool = True,
        valid_dataset_sink_mode: bool = True,
        sink_size: SinkSize = -1,
        initial_epoch: NonNegativeInt = 0,
    ) -> None:
        """Train, and evaluate after every `valid_frequency` epochs, or after each that it lists."""
        if valid_dataset is not None:
            self._require_metrics()
        validation = valid_dataset, valid_frequency, valid_dataset_sink_mode
        self._train(epoch, train_dataset, callbacks, dataset_sink_mode, sink_size, initial_epoch, *validation)

    def _train(
        self,
        epoch: int,
        train_dataset: Any,
        callbacks: Any = None,
        dataset_sink_mode: bool = True,
        sink_size: int = -1,
        initial_epoch: int = 0,
        valid_dataset: Any = None,
        valid_frequency: int | list[int] = 1,
        valid_dataset_sink_mode: bool = True,
    ) -> None:
        epochs, size = epoch - initial_epoch, steps_in(train_dataset)
        if epochs <= 0:
            raise ValueError(f"'initial_epoch' must be below 'epoch', but they are {initial_epoch} and {epoch}")
        if size == 0:
            raise ValueError("the data set has no rows; is the batch larger than the data, with drop_remainder set?")
        sinks = dataset_sink_mode and sinking_is_possible()
        if sink_size == -1:
            _refuse_unclear_repeats(train_dataset, epoch, sinks)
            sink_size = size
        elif dataset_sink_mode and not sinks and sink_size != size:
            log.warning(
                f"sink_size={sink_size} has no effect here, as in MindSpore, so an epoch is all {size} steps. "
                "It needs the device_target 'Ascend' or 'GPU', and up to release 1.0 graph mode"
            )
        run = RunState(mode="train", epoch_num=epochs, batch_num=sink_size if dataset_sink_mode else size)
        run.update(network=self._network, train_network=self._train_network)
        run.update(loss_fn=self._loss_fn, optimizer=self._optimizer, list_callback=as_list(callbacks))
        run.update(parallel_mode=self._parallel_mode, device_number=self._device_number)
        run.update(train_dataset=train_dataset, train_dataset_element=None, dataset_sink_mode=sinks)
        self._progress = ProgressBar("train", epochs * (sink_size if sinks else size), shows_loss=True)
        validation = valid_dataset, valid_frequency, valid_dataset_sink_mode
        later: Any = (initial_epoch, validation) if initial_epoch or valid_dataset is not None else ()  # as in `train`
        with listening(callbacks, self._progress) as listeners:
            if sinks:
                self._train_dataset_sink_process(epoch, train_dataset, listeners, run, sink_size, *later)
            else:
                self._train_process(epoch, train_dataset, listeners, run, *later)

    def _train_process(
        self,
        epoch: int,
        train_dataset: Any,
        list_callback: Any,
        cb_params: RunState,
        initial_epoch: int = 0,
        valid_infos: Validation = None,
    ) -> None:
        helper, network = self._prepared(True, train_dataset, dataset_sink_mode=False)
        self._run_epochs(epoch, network, helper, list_callback, cb_params, initial_epoch, valid_infos)

    def _train_dataset_sink_process(
        self,
        epoch: int,
        train_dataset: Any,
        list_callback: Any,
        cb_params: RunState,
        sink_size: int = -1,
        initial_epoch: int = 0,
        valid_infos: Validation = None,
    ) -> None:
        helper, network = self._prepared(True, train_dataset, dataset_sink_mode=True, sink_size=sink_size)
        self._run_epochs(epoch, network, helper, list_callback, cb_params, initial_epoch, valid_infos)

    def _run_epochs(
        self,
        last: int,
        network: Cell,
        helper: DatasetHelper,
        listeners: CallbackList,
        run: RunState,
        done: int = 0,
        validation: Validation = None,
    ) -> None:
        run.train_network, run.cur_step_num = network.set_train(), 0
        self._is_training, self._compiled_modes = True, {}
        run_context = RunContext(run)
        listeners.call("on_train_begin", run_context)
        for epoch in range(done + 1, last + 1):
            run.cur_epoch_num = epoch
            listeners.call("on_train_epoch_begin", run_context)
            for inputs in helper:
                run.cur_step_num += helper.sink_size()
                run.train_dataset_element = inputs
                listeners.call("on_train_step_begin", run_context)
                run.net_outputs = self._train_step(network, inputs, helper.sinks)
                if self._is_reported(run):
                    listeners.call("on_train_step_end", run_context)
                if run_context.get_stop_requested() and not helper.sinks:
                    break
            with self._progress.hidden():
                self._eval_during_train(validation, run, listeners)
            helper.dataset.reset()
            listeners.call("on_train_epoch_end", run_context)
            for result in "metrics", "eval_results":
                run.pop(result, None)
            if run_context.get_stop_requested():
                break
        listeners.call("on_train_end", run_context)

    def _train_step(self, network: Cell, inputs: tuple[Tensor, ...], sinks: bool) -> Any:
        self._resume_training(network)
        if isinstance(network, DataWrapper):
            network.after_step = self._progress.advance
            return network()
        if self._loss_fn is not None and len(inputs) != 2:
            raise ValueError(f"with a 'loss_fn', a row must be data and a label, but it has {len(inputs)} columns")
        outputs = network(*inputs)
        manager = self._loss_scale_manager
        if not sinks and self._optimizer is not None and manager is not None and manager.get_drop_overflow_update():
            overflow = outputs[1]
            manager.update_loss_scale(bool(np.all(overflow.frozen())))
        self._progress.advance(outputs)
        return outputs

    def _is_reported(self, run: RunState) -> bool:
        """Whether callbacks hear that this step has ended."""
        return True

    def _resume_training(self, network: Cell) -> None:
        """A callback may have evaluated the same cells. A graph never noticed, since it was compiled already."""
        if not self._is_training:
            network.set_train()
            self._is_training = True
        if context.in_graph_mode() and not self._compiled_modes:
            self._compiled_modes = {cell: cell.training for _, cell in network.cells_and_names()}
        for cell, training in self._compiled_modes.items():
            if cell.training != training:
                cell.add_flags(training=training)

    # What the compiler did ahead of a run

    @checked
    def build(
        self, train_dataset: Any = None, valid_dataset: Any = None, sink_size: SinkSize = -1, epoch: PositiveInt = 1
    ) -> None:
        """There is nothing to compile, so this only checks that the runs could start."""
        if not context.in_graph_mode():
            raise RuntimeError("a Model can be built ahead only in graph mode")
        if train_dataset is None and valid_dataset is None:
            raise ValueError("give 'train_dataset', 'valid_dataset' or both")
        if valid_dataset is not None and not self._metric_fns:
            raise RuntimeError("a Model without metrics has no use for 'valid_dataset'")

    init = _init = build

    @checked
    def infer_train_layout(
        self, train_dataset: Any, dataset_sink_mode: bool = True, sink_size: SinkSize = -1
    ) -> dict[str, Any]:
        """How each sharded parameter is split. Every parameter is whole here, whatever the arguments."""
        return self._train_network.parameter_layout_dict

    def infer_predict_layout(self, *predict_data: Any) -> dict[str, Any]:
        """How the weights were cut among devices for prediction. Here they stay whole."""
        return self._predict_network.parameter_layout_dict


def _refuse_unclear_repeats(dataset: Any, epochs: int, sinks: bool) -> None:
    """Code for 0.5 repeats its data set once for each epoch, or without end. Later code has no reason to."""
    if not differences.REPEATS_ARE_EPOCHS.may_have_held() or not hasattr(dataset, "get_repeat_count"):
        return
    repeats = dataset.get_repeat_count()
    if repeats == epochs > 1:
        effect = f"each of the {epochs} epochs reads all {repeats} repeats of the data set, {epochs * repeats} passes"
    elif repeats == -1 and not sinks:
        effect = "the data set repeats without end, so the first epoch never ends"
    else:
        return
    raise RuntimeError(f"{effect}.{differences.REPEATS_ARE_EPOCHS.hint()} If it is meant, pass --release 1.10.")
