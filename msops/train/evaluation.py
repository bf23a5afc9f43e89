"""The half of Model that evaluates and predicts. Projects override its private methods, so those are MindSpore's."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..core.checks import checked, describe
from ..core.tensor import Tensor
from ..nn.cell import Cell
from ..nn.metrics.base import Loss
from ..nn.metrics.by_name import get_metrics
from ..nn.wrappers.steps import WithEvalCell
from ._progress import NO_BAR, ProgressBar, listening
from .callbacks.base import RunContext, RunState, as_list
from .callbacks.monitors import TimeMonitor
from .seams import Seams
from .sinking import sinking_is_possible, steps_in

__all__: list[str] = []

#: The data set, the frequency or the list of epochs, and the sink mode that `fit` was given.
Validation = tuple[Any, int | list[int], bool] | None


class Evaluator(Seams):
    """Metrics read the outputs of `eval_network`: all of them, or at `eval_indexes` the loss, prediction and label."""

    _network: Cell
    _loss_fn: Any
    _amp_level: Any
    _eval_progress = NO_BAR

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

    def _build_predict_network(self) -> None:
        self._predict_network = self._network

    @property
    def eval_network(self) -> Cell:
        """The cell that `eval` runs on each batch."""
        return self._eval_network

    @property
    def predict_network(self) -> Cell:
        """The cell that `predict` runs."""
        return self._predict_network

    @checked
    def eval(self, valid_dataset: Any, callbacks: Any = None, dataset_sink_mode: bool = True) -> dict[str, Any]:
        """Each metric over the data set, by name."""
        self._require_metrics()
        run = RunState(network=self._network, list_callback=as_list(callbacks))
        return self._evaluate(valid_dataset, run, dataset_sink_mode)

    def _eval_during_train(self, valid_infos: Validation, cb_params: RunState, list_callback: Any) -> None:
        """Of our own callbacks only TimeMonitor hears of this, since the others would take it for training."""
        dataset, epochs, sink_mode = valid_infos or (None, 1, False)
        epoch, listeners = cb_params.cur_epoch_num, list_callback._callbacks
        if dataset is None or not (epoch % epochs == 0 if isinstance(epochs, int) else epoch in epochs):
            return
        theirs = [each for each in listeners if not type(each).__module__.startswith("msops.train")]
        timers = [TimeMonitor() for each in listeners if type(each) is TimeMonitor]
        run = RunState(cb_params, list_callback=[*timers, *theirs], eval_results={})
        self._evaluate(dataset, run, sink_mode, are_open=True)
        cb_params.update(valid_dataset=dataset, metrics=run.metrics, eval_results=run.eval_results)

    def _evaluate(self, dataset: Any, run: RunState, sink_mode: bool, are_open: bool = False) -> dict[str, Any]:
        run.update(mode="eval", eval_network=self._eval_network, valid_dataset=dataset, cur_step_num=0)
        run.update(batch_num=steps_in(dataset), dataset_sink_mode=sink_mode and sinking_is_possible())
        self._eval_progress = ProgressBar("eval", run.batch_num, shows_loss=False)
        self._clear_metrics()
        with listening(run.list_callback, self._eval_progress, are_open) as listeners:
            process = self._eval_dataset_sink_process if run.dataset_sink_mode else self._eval_process
            return process(dataset, listeners, run)

    def _eval_process(
        self, valid_dataset: Any, list_callback: Any, cb_params: RunState, add_eval_loss: bool = False
    ) -> dict[str, Any]:
        run, run_context = cb_params, RunContext(cb_params)
        is_for_fit = add_eval_loss or "eval_results" in run
        loss = Loss() if is_for_fit and self._eval_indexes is not None else None
        list_callback.on_eval_begin(run_context)
        rows, network = self._prepared(False, valid_dataset, dataset_sink_mode=False)
        list_callback.on_eval_epoch_begin(run_context)
        for inputs in rows:
            run.cur_step_num += 1
            list_callback.on_eval_step_begin(run_context)
            run.net_outputs = outputs = network(*inputs)
            list_callback.on_eval_step_end(run_context)
            self._update_metrics(outputs)
            if loss is not None:
                loss.update(outputs[self._eval_indexes[0]])
            self._eval_progress.advance(outputs)
        list_callback.on_eval_epoch_end(run_context)
        valid_dataset.reset()
        run.metrics = self._get_metrics()
        if is_for_fit:
            run.eval_results = dict(run.metrics)
        if loss is not None:
            run.eval_results["eval_loss"] = loss.eval()
        list_callback.on_eval_end(run_context)
        return run.metrics

    _eval_dataset_sink_process = _eval_process  # a device ran one step a call here too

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
