"""Saving checkpoints during a run, as `prefix-EPOCH_STEP.ckpt`, and deleting the old ones."""

from __future__ import annotations

import os
import re
import time
from typing import Any

from ...core.checks import NonNegativeInt, checked, describe
from ...core.settings import log
from ...core.tensor import Tensor
from ...formats import atomic
from ...nn.cell import Cell
from .._background import finish_saving
from ..checkpoints import save_checkpoint
from .base import Callback, RunContext, RunState, step_in_epoch

__all__ = ["CheckpointConfig", "ModelCheckpoint"]

_COUNTERS = {"epoch_num": "cur_epoch_num", "step_num": "cur_step_num"}


class CheckpointConfig:
    """When to save, and what to keep. Steps overrule seconds, and a number of files overrules minutes.

    As in `save_checkpoint`, `integrated_save` and `model_type` change nothing.
    """

    # MindSpore had these on the class too, as properties.
    save_checkpoint_steps: int | None = None
    save_checkpoint_seconds: int | None = None
    keep_checkpoint_max: int | None = None
    keep_checkpoint_per_n_minutes: int | None = None
    saved_network: Cell | None = None
    append_dict: dict[str, Any] | None = None
    integrated_save, async_save = True, False
    enc_key, enc_mode, model_type = None, "AES-GCM", "normal"

    @checked
    def __init__(
        self,
        save_checkpoint_steps: NonNegativeInt | None = 1,
        save_checkpoint_seconds: NonNegativeInt | None = 0,
        keep_checkpoint_max: NonNegativeInt | None = 5,
        keep_checkpoint_per_n_minutes: NonNegativeInt | None = 0,
        integrated_save: bool = True,
        async_save: bool = False,
        saved_network: Cell | None = None,
        append_info: list | None = None,
        enc_key: bytes | None = None,
        enc_mode: str = "AES-GCM",
        exception_save: bool = False,
        model_type: str = "normal",
    ) -> None:
        if not (
            save_checkpoint_steps or save_checkpoint_seconds or keep_checkpoint_max or keep_checkpoint_per_n_minutes
        ):
            raise ValueError("CheckpointConfig needs a number of steps, seconds, files or minutes, but all are 0")
        if enc_key is not None:
            raise NotImplementedError("msops does not encrypt checkpoints; leave 'enc_key' out")
        self.save_checkpoint_steps = save_checkpoint_steps
        self.save_checkpoint_seconds = None if save_checkpoint_steps else save_checkpoint_seconds
        self.keep_checkpoint_max = keep_checkpoint_max if keep_checkpoint_max or keep_checkpoint_per_n_minutes else 1
        self.keep_checkpoint_per_n_minutes = None if keep_checkpoint_max else keep_checkpoint_per_n_minutes
        self.integrated_save, self.async_save, self.exception_save = integrated_save, async_save, exception_save
        self.saved_network, self.model_type = saved_network, model_type
        self.enc_key, self.enc_mode = enc_key, enc_mode
        self.append_dict = _appended(append_info) if append_info else None

    def __getattr__(self, name: str) -> Any:
        """Each setting was also a private field."""
        return object.__getattribute__(self, name.removeprefix("_"))

    def get_checkpoint_policy(self) -> dict[str, Any]:
        """When to save and how much to keep, as a dict."""
        return {
            "save_checkpoint_steps": self.save_checkpoint_steps,
            "save_checkpoint_seconds": self.save_checkpoint_seconds,
            "keep_checkpoint_max": self.keep_checkpoint_max,
            "keep_checkpoint_per_n_minutes": self.keep_checkpoint_per_n_minutes,
            "saved_network": self.saved_network,
        }


def _appended(append_info: list[Any]) -> dict[str, Any]:
    """The counters that are named start at 0, unless the one dict of further values says otherwise."""
    names = [item for item in append_info if isinstance(item, str)]
    others = [item for item in append_info if not isinstance(item, str)]
    if len(others) > 1 or not all(isinstance(item, dict) for item in others):
        raise TypeError(f"'append_info' may hold names and one dict, but got {describe(append_info)}")
    if not _COUNTERS.keys() >= set(names):
        raise ValueError(f"the names in 'append_info' must be 'epoch_num' or 'step_num', but got {names}")
    values = {**dict.fromkeys(names, 0), **(others[0] if others else {})}
    for name, value in values.items():
        if not isinstance(name, str) or not isinstance(value, (int, float, str, Tensor)):
            raise TypeError(f"'append_info' maps names to numbers, strings or tensors, not {name!r} to {value!r}")
    return values


class CheckpointManager:
    """The checkpoints that have one prefix."""

    def __init__(self) -> None:
        self.ckpoint_filelist: list[str] = []

    @property
    def ckpoint_num(self) -> int:
        return len(self.ckpoint_filelist)

    def update_ckpoint_filelist(self, directory: str, prefix: str) -> None:
        """Oldest first. The numbers in the names settle it where the file system's clock is too coarse."""
        pattern = re.compile(re.escape(prefix) + r"-([\d_]+)\.ckpt")
        ages = {}
        for name in os.listdir(directory):
            if found := pattern.fullmatch(name):
                path = os.path.join(directory, name)
                ages[path] = os.path.getmtime(path), [int(number) for number in re.findall(r"\d+", found[1])]
        self.ckpoint_filelist = sorted(ages, key=ages.__getitem__)

    def remove_ckpoint_file(self, file_name: str) -> None:
        try:
            atomic.remove(file_name)
            self.ckpoint_filelist.remove(file_name)
        except (OSError, ValueError) as error:
            log.warning(f"could not delete the old checkpoint {file_name}: {error}")

    def remove_oldest_ckpoint_file(self) -> None:
        self.remove_ckpoint_file(self.ckpoint_filelist[0])

    def keep_one_ckpoint_per_minutes(self, minutes: float, cur_time: float) -> None:
        """Of the files from the last `minutes`, only the oldest stays."""
        recent = [path for path in self.ckpoint_filelist if cur_time - os.path.getmtime(path) < 60 * minutes]
        for path in recent[1:]:
            self.remove_ckpoint_file(path)


def make_directory(path: str | os.PathLike, arg_name: str = "path") -> str:
    if not isinstance(path, (str, os.PathLike)):
        raise TypeError(f"'{arg_name}' must be a path, but got {describe(path)}")
    if not os.fspath(path).strip():
        raise ValueError(f"'{arg_name}' must not be blank")
    os.makedirs(path, exist_ok=True)
    return os.path.realpath(path)


def unused_prefix(directory: str, prefix: str, exception: bool = False) -> str:
    """`prefix`, or after earlier runs `prefix_1`, `prefix_2`, ... Files saved at an exception count apart."""
    pattern = re.compile(re.escape(prefix) + r"(?:_(\d+))?-.*\.ckpt")
    names = [name for name in os.listdir(directory) if name.endswith("_breakpoint.ckpt") == exception]
    runs = [int(found[1] or 0) for name in names if (found := pattern.fullmatch(name))]
    return f"{prefix}_{max(runs) + 1}" if runs else prefix


def is_prefix(prefix: Any) -> bool:
    return isinstance(prefix, str) and "/" not in prefix and os.sep not in prefix


class ModelCheckpoint(Callback):
    """Saves the training network, with the optimizer's state, as `config` says and once more at the end."""

    _run: RunState | None = None
    _has_saved_anew = False  # since old files were last deleted

    @checked
    def __init__(self, prefix: Any = "CKP", directory: Any = None, config: CheckpointConfig | None = None) -> None:
        if not is_prefix(prefix):
            raise ValueError(f"'prefix' must be a str that names no folder, but got {prefix!r}")
        self._directory = os.getcwd() if directory in (None, "") else make_directory(directory, "directory")
        self._given_prefix, self._prefix = prefix, unused_prefix(self._directory, prefix)
        self._config, self._manager = config or CheckpointConfig(), CheckpointManager()
        self._last_time, self._last_triggered_step = time.time(), 0
        self._latest_ckpt_file_name = ""
        # For a subclass that saves by itself.
        self._append_dict = dict(self._config.append_dict or {})
        self._append_epoch_num, self._append_step_num = (self._append_dict.get(x, 0) for x in ("epoch_num", "step_num"))
        self._init_time = self._last_time_for_keep = self._last_time
        self._graph_saved = self._need_flush_from_cache = False

    def _flush_from_cache(self, cb_params: RunState) -> None:
        """No weight is in a device's cache."""

    @property
    def latest_ckpt_file_name(self) -> str:
        """The path of the checkpoint that was saved last."""
        return self._latest_ckpt_file_name

    def step_begin(self, run_context: RunContext) -> None:
        self._run = run_context.original_args()

    def step_end(self, run_context: RunContext) -> None:
        self._save_ckpt(run_context.original_args())

    def end(self, run_context: RunContext) -> None:
        self._save_ckpt(run_context.original_args(), True)
        self._delete_old()

    def __exit__(self, *error: Any) -> None:
        run, self._run = self._run, None
        if run and any(error) and self._config.exception_save:
            prefix = unused_prefix(self._directory, self._given_prefix, exception=True)
            self._write(run, run.train_network, f"{prefix}-{run.cur_epoch_num}_{step_in_epoch(run)}_breakpoint.ckpt")

    def _check_save_ckpt(self, cb_params: RunState, force_to_save: bool) -> bool:
        if steps := self._config.save_checkpoint_steps:
            return force_to_save or cb_params.cur_step_num >= self._last_triggered_step + steps
        if seconds := self._config.save_checkpoint_seconds:
            return force_to_save or time.time() - self._last_time > seconds
        return False

    def _save_ckpt(self, cb_params: RunState, force_to_save: bool = False) -> None:
        if cb_params.cur_step_num == self._last_triggered_step or not self._check_save_ckpt(cb_params, force_to_save):
            return
        config = self._config
        self._last_time, self._last_triggered_step = time.time(), cb_params.cur_step_num
        self._delete_old()
        self._manager.update_ckpoint_filelist(make_directory(self._directory), self._prefix)
        network = cb_params.train_network if config.saved_network is None else config.saved_network
        self._write(cb_params, network, f"{self._prefix}-{cb_params.cur_epoch_num}_{step_in_epoch(cb_params)}.ckpt")
        self._has_saved_anew = True
        if not config.async_save:
            self._delete_old()

    def _delete_old(self) -> None:
        """Old files go only once the newest is on the disk, so that a save which fails loses none."""
        has_saved_anew, self._has_saved_anew = self._has_saved_anew, False
        finish_saving()
        if not has_saved_anew:
            return
        config, manager = self._config, self._manager
        manager.ckpoint_filelist = [path for path in manager.ckpoint_filelist if path != self._latest_ckpt_file_name]
        if config.keep_checkpoint_per_n_minutes:
            manager.keep_one_ckpoint_per_minutes(config.keep_checkpoint_per_n_minutes, self._last_time)
        elif manager.ckpoint_num >= (config.keep_checkpoint_max or 1):
            manager.remove_oldest_ckpoint_file()

    def _write(self, run: RunState, network: Cell, name: str) -> None:
        appended = dict(self._config.append_dict or {})
        for counter in _COUNTERS.keys() & appended.keys():
            appended[counter] = appended[counter] + run[_COUNTERS[counter]]
        path = os.path.join(self._directory, name)
        save_checkpoint(network, path, async_save=self._config.async_save, append_dict=appended)
        self._latest_ckpt_file_name = path
