"""Model: the loops that train and evaluate a network.

Projects subclass it, so the private names here are MindSpore's, and the loops take the arguments that they took.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, Literal

import numpy as np

from ..communication.management import device_count, device_rank
from ..core import context, log
from ..core.checks import NonNegativeInt, PositiveInt, checked, describe, renamed
from ..core.tensor import Tensor
from ..nn.cell import Cell
from ..nn.metrics.base import Loss
from ..nn.metrics.by_name import get_metrics
from ..nn.wrappers.feeding import DataWrapper
from ..nn.wrappers.steps import WithEvalCell, WithLossCell
from ._progress import ProgressBar
from .amp import build_train_network
from .callbacks.base import CallbackList, RunContext, RunState, as_list
from .callbacks.monitors import TimeMonitor
from .sinking import DatasetHelper, SinkSize, connect_network_with_dataset, sinking_is_possible

__all__ = ["Model"]

_AMP_SETTINGS = {"loss_scale_manager", "keep_batchnorm_fp32"}


class Model:
    """With `loss_fn` and `optimizer` it builds the training step. Without them, `network` is that step already.

    Metrics read the outputs of `eval_network`: all of them, or at `eval_indexes` the loss, prediction and label.
    """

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
        if unknown := kwargs.keys() - _AMP_SETTINGS - {"boost_config_dict"}:
            raise ValueError(f"Model has the settings {sorted(_AMP_SETTINGS)}, but got {sorted(unknown)}")
        if optimizer is not None and (boost_level != "O0" or kwargs.get("boost_config_dict")):
            raise NotImplementedError("boosting rewrites the network, which msops does not do; use boost_level='O0'")
        if optimizer is None and amp_level != "O0":
            log.warning(f"amp_level={amp_level!r} has no effect on a Model without an optimizer")
        self._network, self._loss_fn, self._optimizer, self._amp_level = network, loss_fn, optimizer, amp_level
        self._amp_settings = {name: value for name, value in kwargs.items() if name in _AMP_SETTINGS}
        self._loss_scale_manager = kwargs.get("loss_scale_manager")
        self._parallel_mode = context.get_auto_parallel_context("parallel_mode")
        self._parameter_broadcast = context.get_auto_parallel_context("parameter_broadcast")
        self._device_number, self._global_rank = device_count(), device_rank()
        self._train_network = self._build_train_network()
        self._build_eval_network(metrics, eval_network, eval_indexes)
        self._predict_network = network
        self._is_training = False
        self._compiled_modes: dict[Cell, bool] = {}

    def _build_train_network(self) -> Cell:
        if self._optimizer is not None:
            parts = self._network, self._optimizer, self._loss_fn
            return build_train_network(*parts, level=self._amp_level, **self._amp_settings)
        return self._network if self._loss_fn is None else WithLossCell(self._network, self._loss_fn)

    def _build_eval_network(self, metrics: Any, eval_network: Any, eval_indexes: Any) -> None:
        self._metric_fns = get_metrics(metrics)
        self._eval_network, self._eval_indexes = eval_network, eval_indexes
        if not self._metric_fns:
            return
        if eval_network is None:
            if self._loss_fn is None:
                raise ValueError("metrics need a 'loss_fn' or an 'eval_network'")
            in_float16 = self._amp_level in ("O2", "O3", "auto")
            self._eval_network, self._eval_indexes = WithEvalCell(self._network, self._loss_fn, in_float16), [0, 1, 2]
        elif eval_indexes is not None and not (isinstance(eval_indexes, list) and len(eval_indexes) == 3):
            raise ValueError(f"'eval_indexes' must list the places of loss, prediction and label, not {eval_indexes}")

    @property
    def train_network(self) -> Cell:
        return self._train_network

    @property
    def eval_network(self) -> Cell:
        return self._eval_network

    @property
    def predict_network(self) -> Cell:
        return self._predict_network

    # Training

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
        self._train(epoch, train_dataset, callbacks, dataset_sink_mode, sink_size, initial_epoch=initial_epoch)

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
        if isinstance(valid_frequency, int):
            valid_frequency = list(range(valid_frequency, epoch + 1, valid_frequency))
        if valid_dataset is not None:
            self._require_metrics()
        plan = {
            "initial_epoch": initial_epoch,
            "valid_dataset": valid_dataset,
            "valid_epochs": () if valid_dataset is None else valid_frequency,
            "valid_dataset_sink_mode": valid_dataset_sink_mode,
        }
        self._train(epoch, train_dataset, callbacks, dataset_sink_mode, sink_size, **plan)

    def _train(
        self,
        epoch: int,
        train_dataset: Any,
        callbacks: Any = None,
        dataset_sink_mode: bool = True,
        sink_size: int = -1,
        **plan: Any,
    ) -> None:
        epochs, size = epoch - plan.setdefault("initial_epoch", 0), train_dataset.get_dataset_size()
        if epochs <= 0:
            raise ValueError(f"'initial_epoch' must be below 'epoch', but they are {plan['initial_epoch']} and {epoch}")
        if size == 0:
            raise ValueError("the data set has no rows; is the batch larger than the data, with drop_remainder set?")
        sink_size, sinks = size if sink_size == -1 else sink_size, dataset_sink_mode and sinking_is_possible()
        run = RunState(plan, mode="train", epoch_num=epochs, batch_num=sink_size if dataset_sink_mode else size)
        run.update(network=self._network, train_network=self._train_network)
        run.update(loss_fn=self._loss_fn, optimizer=self._optimizer, list_callback=as_list(callbacks))
        run.update(parallel_mode=self._parallel_mode, device_number=self._device_number)
        run.update(train_dataset=train_dataset, train_dataset_element=None, dataset_sink_mode=sinks)
        self._progress = ProgressBar("train", epochs * (sink_size if sinks else size), shows_loss=True)
        with _listening(callbacks, self._progress) as listeners:
            if sinks:
                self._train_dataset_sink_process(epoch, train_dataset, listeners, run, sink_size)
            else:
                self._train_process(epoch, train_dataset, listeners, run)

    def _train_process(self, epoch: int, train_dataset: Any, list_callback: Any, cb_params: RunState) -> None:
        helper = DatasetHelper(train_dataset, dataset_sink_mode=False)
        self._run_epochs(epoch, self._train_network, helper, list_callback, cb_params)

    def _train_dataset_sink_process(
        self, epoch: int, train_dataset: Any, list_callback: Any, cb_params: RunState, sink_size: int = -1
    ) -> None:
        helper = DatasetHelper(train_dataset, sink_size=sink_size)
        network = connect_network_with_dataset(self._train_network, helper)
        self._run_epochs(epoch, network, helper, list_callback, cb_params)

    def _run_epochs(
        self, last: int, network: Cell, helper: DatasetHelper, listeners: CallbackList, run: RunState
    ) -> None:
        run.train_network, run.cur_step_num = network.set_train(), 0
        self._is_training, self._compiled_modes = True, {}
        run_context = RunContext(run)
        listeners.call("on_train_begin", run_context)
        for epoch in range(run.get("initial_epoch", 0) + 1, last + 1):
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
            if epoch in run.get("valid_epochs", ()):
                with self._progress.hidden():
                    self._validate(run)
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
            manager.update_loss_scale(bool(np.all(outputs[1].frozen())))
        self._progress.advance(outputs)
        return outputs

    def _is_reported(self, run: RunState) -> bool:
        """Whether callbacks hear that this step has ended."""
        return True

    def _exec_preprocess(
        self, network: Any = None, *, is_train: bool, dataset: Any, dataset_sink_mode: bool, **given: Any
    ) -> tuple[DatasetHelper, Cell]:
        """For a subclass's own loop: what to iterate over, and the cell to call with each item."""
        network = network or (self._train_network if is_train else self._eval_network)
        if dataset_sink_mode and not is_train:
            dataset.__loop_size__ = 1
        helper = given.get("dataset_helper") or DatasetHelper(dataset, dataset_sink_mode, given.get("sink_size", -1))
        if dataset_sink_mode:
            network = connect_network_with_dataset(network, helper)
        return helper, network.set_train(is_train)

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

    # Evaluation

    @checked
    def eval(self, valid_dataset: Any, callbacks: Any = None, dataset_sink_mode: bool = True) -> dict[str, Any]:
        """Each metric over the data set, by name."""
        self._require_metrics()
        run = RunState(network=self._network, list_callback=as_list(callbacks))
        return self._evaluate(valid_dataset, run, dataset_sink_mode)

    def _validate(self, training: RunState) -> None:
        """Of our own callbacks only TimeMonitor hears of this, since the others would take it for training."""
        theirs = [each for each in training.list_callback if not type(each).__module__.startswith("msops.train")]
        timers = [TimeMonitor() for each in training.list_callback if type(each) is TimeMonitor]
        run = RunState(training, list_callback=[*timers, *theirs], eval_results={})
        self._evaluate(run.valid_dataset, run, run.valid_dataset_sink_mode, are_open=True)
        training.update(metrics=run.metrics, eval_results=run.eval_results)

    def _evaluate(self, dataset: Any, run: RunState, sink_mode: bool, are_open: bool = False) -> dict[str, Any]:
        run.update(mode="eval", eval_network=self._eval_network, valid_dataset=dataset, cur_step_num=0)
        run.update(batch_num=dataset.get_dataset_size(), dataset_sink_mode=sink_mode and sinking_is_possible())
        run_context, progress, loss = RunContext(run), ProgressBar("eval", run.batch_num, shows_loss=False), Loss()
        measures_loss = "eval_results" in run and self._eval_indexes is not None
        self._clear_metrics()
        with _listening(run.list_callback, progress, are_open) as listeners:
            listeners.call("on_eval_begin", run_context)
            self._eval_network.set_train(False)
            self._is_training = False
            listeners.call("on_eval_epoch_begin", run_context)
            for inputs in DatasetHelper(dataset, dataset_sink_mode=False):
                run.cur_step_num += 1
                listeners.call("on_eval_step_begin", run_context)
                run.net_outputs = outputs = self._eval_network(*inputs)
                listeners.call("on_eval_step_end", run_context)
                self._update_metrics(outputs)
                if measures_loss:
                    loss.update(outputs[self._eval_indexes[0]])
                progress.advance(outputs)
            listeners.call("on_eval_epoch_end", run_context)
            dataset.reset()
            run.metrics = self._get_metrics()
            if "eval_results" in run:
                run.eval_results = {**run.metrics, **({"eval_loss": loss.eval()} if measures_loss else {})}
            listeners.call("on_eval_end", run_context)
        return run.metrics

    def _require_metrics(self) -> None:
        if not self._metric_fns:
            raise ValueError("this Model has nothing to evaluate; give it metrics, such as metrics={'accuracy'}")

    def _clear_metrics(self) -> None:
        for metric in self._metric_fns.values():
            metric.clear()

    def _update_metrics(self, outputs: Any) -> None:
        outputs = (outputs,) if isinstance(outputs, Tensor) else outputs
        if not isinstance(outputs, (tuple, list)) or (self._eval_indexes is not None and len(outputs) < 3):
            raise ValueError(
                f"'eval_network' must give a tuple, of 3 with 'eval_indexes', but gave {describe(outputs)}"
            )
        for metric in self._metric_fns.values():
            if self._eval_indexes is None:
                metric.update(*outputs)
            else:
                loss, prediction, label = (outputs[index] for index in self._eval_indexes)
                metric.update(*([loss] if isinstance(metric, Loss) else [prediction, label]))

    def _get_metrics(self) -> dict[str, Any]:
        return {name: metric.eval() for name, metric in self._metric_fns.items()}

    def predict(self, *predict_data: Any) -> Any:
        """The network's output, in inference mode."""
        if any(isinstance(data, np.ndarray) for data in predict_data):
            raise ValueError("Model.predict takes tensors, but got a NumPy array; wrap it in Tensor(...)")
        if any(getattr(data, "size", None) == 0 for data in predict_data):
            raise ValueError("Model.predict got a tensor without elements")
        self._is_training = False
        return self._predict_network.set_train(False)(*predict_data)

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
        """How each sharded parameter is split. Every parameter is whole here."""
        return self._train_network.parameter_layout_dict

    def infer_predict_layout(self, *predict_data: Any) -> dict[str, Any]:
        return self._predict_network.parameter_layout_dict


@contextmanager
def _listening(callbacks: Any, progress: ProgressBar, are_open: bool = False) -> Iterator[CallbackList]:
    listeners = CallbackList(callbacks)
    listeners.making_way = progress.hidden
    with nullcontext(listeners) if are_open else listeners, progress:
        yield listeners
