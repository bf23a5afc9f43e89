"""Recording a run for TensorBoard. MindSpore's files were for MindInsight, which has a format of its own."""

from __future__ import annotations

import itertools
import json
import numbers
import os
import platform
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

import numpy as np

from ..core.checks import Must, PositiveInt, checked, describe, requirement
from ..core.settings import context, log
from ..core.tensor import Tensor
from ..formats import atomic, events
from ..nn.cell import Cell
from ..ops.primitives.control.steering import pending_summaries
from .callbacks.base import Callback, RunContext, RunState, mean_loss
from .callbacks.checkpointing import make_directory

__all__ = ["SummaryCollector", "SummaryRecord"]

NamePart = Annotated[str, Must("made of letters, digits, '_', '.' and '-'", re.compile(r"[\w.-]*").fullmatch)]

_SHAPES: dict[str, Must] = {
    "scalar": Must("one number", lambda array: array.size == 1),
    "image": Must("in NCHW", lambda array: array.ndim == 4),
    "tensor": Must("of rank 1 or more", lambda array: array.ndim > 0),
    "histogram": Must("of rank 1 or more", lambda array: array.ndim > 0),
}


def _is_drawable(array: np.ndarray) -> bool:
    return array.ndim == 4 and array.shape[1] in (1, 3) and array.size > 0


def _exports_tensors(options: dict[str, Any] | None) -> bool:
    if options and (list(options) != ["tensor_format"] or options["tensor_format"] not in ("npy", None)):
        raise ValueError(f"'export_options' can only be {{'tensor_format': 'npy'}}, but got {options}")
    return bool(options and options["tensor_format"])


def _export(folder: Path, stem: str, array: np.ndarray) -> None:
    """A tag may come twice in a step, or differ from another only in case."""
    paths = (folder / f"{stem}{f'({number})' if number else ''}.npy" for number in itertools.count())
    with atomic.replacing(next(path for path in paths if not path.exists())) as file:
        np.save(file, array)


class SummaryRecord:
    """An event file. Each `record` writes what `add_value` and the summary operators have gathered since the last.

    Nothing is queued and no graph is drawn, so `queue_max_size`, `flush_time` and the networks change nothing.
    """

    count = 0  # of those that are open

    @checked
    def __init__(
        self,
        log_dir: Any,
        file_prefix: NamePart = "events",
        file_suffix: NamePart = "_MS",
        network: Any = None,
        max_file_size: int | None = None,
        raise_exception: bool = False,
        export_options: dict | None = None,
        *,
        queue_max_size: int = 0,
        flush_time: int = 120,
    ) -> None:
        self.network, self.max_file_size, self.raise_exception = network, max_file_size, raise_exception
        exports, directory = _exports_tensors(export_options), make_directory(log_dir, "log_dir")
        for now in itertools.count(int(time.time())):  # two records may start in one second
            # MindSpore's name, and the word by which TensorBoard knows its files.
            name = f"out.events.summary.{now}.{context.get_context('device_id')}.{platform.node()}.tfevents"
            self._path = os.path.join(directory, f"{file_prefix}.{name}{file_suffix}")
            self._export_dir = os.path.join(directory, f"export_{now}", "tensor") if exports else None
            with suppress(FileExistsError):
                if self._export_dir:
                    os.makedirs(self._export_dir)
                Path(self._path).touch(exist_ok=False)
                break
        self._values: list[tuple[str, str, np.ndarray]] = []
        self._first_plugins: dict[str, str] = {}  # by tag
        self._mode, self._is_open, self._is_full = "train", True, False
        atomic.append(self._path, events.header())
        pending_summaries.clear()
        SummaryRecord.count += 1

    @property
    def log_dir(self) -> str:
        """The path of the file."""
        return self._path

    def __enter__(self) -> SummaryRecord:
        if not self._is_open:
            raise ValueError("this SummaryRecord is closed; make a new one")
        return self

    def __exit__(self, *error: Any) -> None:
        self.close()

    @checked
    def set_mode(self, mode: Literal["train", "eval"]) -> None:
        """The summary operators are recorded only in "train"."""
        self._mode = mode

    def add_value(self, plugin: str, name: str, value: Tensor) -> None:
        """Keep a tensor under this name, for the next `record`. `plugin` says how it is shown."""
        if plugin not in _SHAPES:
            raise ValueError(f"'plugin' must be one of {', '.join(_SHAPES)}, but got {describe(plugin)}")
        if not name or not isinstance(name, str):
            raise ValueError(f"'name' must be a str that is not empty, but got {describe(name)}")
        array = requirement(Tensor).enforce("value", value).frozen()
        if not _SHAPES[plugin].holds(array):
            raise ValueError(f"the {plugin} {name!r} must be {_SHAPES[plugin].be}, but got {describe(value)}")
        self._values.append((plugin, name, array.copy()))

    @checked
    def record(
        self, step: int, train_network: Cell | None = None, plugin_filter: Callable[[str], bool] | None = None
    ) -> bool:
        """Whether the file is still open. `plugin_filter` chooses among the kinds: "scalar", "image" and so on."""
        if self._mode == "train":
            self._values += [(kind, tag, value.frozen()) for (kind, tag), value in pending_summaries.items()]
            pending_summaries.clear()
        gathered, self._values, values = self._values, [], []
        for plugin, tag, array in gathered:
            if plugin == "image" and not _is_drawable(array):
                log.warning(f"the image {tag!r} is left out: it needs 1 or 3 channels, but has shape {array.shape}")
            elif self._is_open and (plugin_filter is None or plugin_filter(plugin)):
                is_first = self._first_plugins.setdefault(tag, plugin) == plugin  # TensorBoard shows one kind for a tag
                values.append((tag if is_first else f"{tag}[:{plugin}]", getattr(events, plugin)(array)))
                if plugin == "tensor" and self._export_dir:
                    _export(Path(make_directory(self._export_dir)), f"{quote(tag, safe='')}_{step}", array)
        self._write(step, values)
        return self._is_open

    def _write(self, step: int, values: list[tuple[str, bytes]]) -> None:
        if not values or self._is_full:
            return
        record = events.event(step, values)
        if self.max_file_size is not None and 0 <= self.max_file_size < os.path.getsize(self._path) + len(record):
            problem = f"{self._path} has reached 'max_file_size' at step {step}, and takes no more"
            if self.raise_exception:
                raise RuntimeError(problem)
            self._is_full = True
            log.warning(problem)
        else:
            atomic.append(self._path, record)

    def flush(self) -> None:
        """Each record reaches the file at once, so nothing waits."""

    def close(self) -> None:
        """End this record."""
        SummaryRecord.count -= self._is_open
        self._is_open = False


_COLLECTABLE = "metric", "graph", "train_lineage", "eval_lineage", "input_data", "dataset_graph"
_SWITCHES = [f"collect_{name}" for name in _COLLECTABLE]
_MOST_TENSOR_RECORDS, _HISTOGRAMS_BY_DEFAULT = 20, 5


class SummaryCollector(Callback):
    """Records the loss, the input images, histograms of weights and the summary operators; then settings and metrics.

    It does so at the first step, and every `collect_freq` steps; in sink mode, epochs.
    """

    @checked
    def __init__(
        self,
        summary_dir: Any,
        collect_freq: PositiveInt = 10,
        collect_specified_data: dict | None = None,
        keep_default_action: bool = True,
        custom_lineage_data: dict | None = None,
        collect_tensor_freq: PositiveInt | None = None,
        max_file_size: PositiveInt | None = None,
        export_options: dict | None = None,
    ) -> None:
        self._summary_dir = make_directory(summary_dir, "summary_dir")
        self._collect_freq, self._collect_tensor_freq = collect_freq, collect_tensor_freq
        defaults = {**dict.fromkeys(_SWITCHES, True), "histogram_regular": None} if keep_default_action else {}
        self._collect_specified_data = {**defaults, **_checked_choices(collect_specified_data or {})}
        self._custom_lineage_data = custom_lineage_data or {}
        for name, value in self._custom_lineage_data.items():
            if not isinstance(name, str) or not isinstance(value, (int, float, str)):
                raise TypeError(f"'custom_lineage_data' maps names to numbers or strings, not {name!r} to {value!r}")
        _exports_tensors(export_options)
        self._max_file_size, self._export_options = max_file_size, export_options

    def __enter__(self) -> SummaryCollector:
        options: dict[str, Any] = {"max_file_size": self._max_file_size, "export_options": self._export_options}
        self._record, self._first_step = SummaryRecord(self._summary_dir, **options), True
        return self

    def __exit__(self, *error: Any) -> None:
        self._record.close()

    def begin(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        if sum(isinstance(callback, SummaryCollector) for callback in run.get("list_callback", ())) > 1:
            raise ValueError("a run takes one SummaryCollector, since the first would leave nothing for the second")
        self._record.set_mode(run.mode)

    def step_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        if run.mode != "train":
            return
        sinks = run.get("dataset_sink_mode", True)
        now, total = (run.cur_epoch_num, run.epoch_num) if sinks else (run.cur_step_num, run.epoch_num * run.batch_num)
        tensor_freq = self._collect_tensor_freq or max(self._collect_freq, total // (_MOST_TENSOR_RECORDS - 1))
        wants_tensors = self._first_step or now % tensor_freq == 0
        wants_rest = self._first_step or now % self._collect_freq == 0
        self._first_step = False
        if wants_rest:
            self._gather(run)
        if wants_tensors or wants_rest:
            self._record.record(run.cur_step_num, None, lambda kind: wants_tensors if kind == "tensor" else wants_rest)

    def _gather(self, run: RunState) -> None:
        chosen, loss = self._collect_specified_data, mean_loss(run.net_outputs)
        if chosen.get("collect_metric") and isinstance(loss, numbers.Real):
            self._record.add_value("scalar", "loss/auto", Tensor(loss))
        inputs = run.get("train_dataset_element")
        if chosen.get("collect_input_data") and inputs and _is_drawable(inputs[0].frozen()):
            self._record.add_value("image", "input_data/auto", inputs[0])
        if "histogram_regular" in chosen:
            for weight in _weights_to_draw(run.train_network, chosen["histogram_regular"]):
                self._record.add_value("histogram", f"{weight.name}/auto", weight)

    def end(self, run_context: RunContext) -> None:
        """What MindInsight called the lineage goes to TensorBoard's page of texts."""
        run = run_context.original_args()
        lineage = dict(self._custom_lineage_data)
        if self._collect_specified_data.get(f"collect_{run.mode}_lineage"):
            lineage |= {name: type(run[name]).__name__ for name in ("network", "loss_fn", "optimizer") if run.get(name)}
            lineage |= {name: run[name] for name in ("epoch_num", "batch_num", "metrics") if name in run}
        if lineage:
            text = events.text(json.dumps(lineage, default=str))
            self._record._write(run.cur_step_num, [(f"{run.mode}_lineage", text)])


def _weights_to_draw(network: Cell, pattern: str | None) -> list[Any]:
    """Of the weights that the network's optimizer trains, those whose names match; without a pattern, the first few."""
    optimizers = [cell for _, cell in network.cells_and_names() if cell.updates_weights]
    weights = [weight for weight in optimizers[0].parameters if weight.ndim] if optimizers else []
    if pattern is None:
        return weights[:_HISTOGRAMS_BY_DEFAULT]
    return [weight for weight in weights if re.match(pattern, weight.name)]


def _checked_choices(choices: dict[Any, Any]) -> dict[str, Any]:
    for name, value in choices.items():
        requirement(str).enforce("a key of collect_specified_data", name)
        if name in _SWITCHES:
            requirement(bool).enforce(name, value)
        elif name == "histogram_regular":
            try:
                re.compile(requirement(str | None).enforce(name, value) or "")
            except re.error as error:
                raise ValueError(f"'histogram_regular' is not a regular expression: {error}") from None
        elif name != "collect_landscape":
            raise ValueError(f"'collect_specified_data' has the keys {[*_SWITCHES, 'histogram_regular']}, not {name!r}")
        elif value:
            raise NotImplementedError("msops draws no loss landscapes; leave 'collect_landscape' out")
    return choices
