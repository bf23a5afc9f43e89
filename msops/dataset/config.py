"""Settings for every pipeline. The seed and `num_parallel_workers` set the order of rows; the rest change nothing."""

import json
import os
from collections.abc import Callable
from typing import Annotated, Any

from ..core.checks import Must, NonNegativeInt, checked, requirement
from ..core.editors import described
from ..core.random import seed as seeds

Count = Annotated[int, Must("from 1 to 2147483647", lambda n: 0 < n < 2**31)]
Seed = Annotated[int, Must("from 0 to 4294967295", lambda n: 0 <= n < 2**32)]

_NO_SEED = 5489  # what MindSpore reported until a seed was set; setting it again means "no seed"
_values: dict[str, Any] = {}


@checked
def set_seed(seed: Seed) -> None:
    """Make shuffling, random transforms, `random` and `np.random` repeatable."""
    seeds.set_data_seed(seed)


def get_seed() -> int:
    """The seed of `set_seed`, or 5489 if there is none."""
    seed = seeds.get_data_seed()
    return _NO_SEED if seed is None else seed


def is_seeded() -> bool:
    return get_seed() != _NO_SEED


def draw_seed() -> int:
    """The seed, or a new one each time if none is set."""
    return get_seed() if is_seeded() else int.from_bytes(os.urandom(4), "little")


def _setting(name: str, keyword: str, kind: Any, default: Any) -> tuple[Callable[..., None], Callable[[], Any]]:
    def setter(value: Any = None, **named: Any) -> None:
        value = named.pop(keyword, value)
        if named:
            raise TypeError(f"set_{name} takes only '{keyword}', but got {', '.join(named)}")
        _values[name] = requirement(kind).enforce(keyword, value)

    described(f"Set `{name}` for every pipeline. It starts as {default}.", setter)
    return setter, described(f"The value of `set_{name}`.", lambda: _values.get(name, default))


set_prefetch_size, get_prefetch_size = _setting("prefetch_size", "size", Count, 16)
set_num_parallel_workers, get_num_parallel_workers = _setting("num_parallel_workers", "num", Count, 8)

# These tuned machinery that msops does not have. They are checked and reported back.
set_auto_num_workers, get_auto_num_workers = _setting("auto_num_workers", "enable", bool, False)
set_auto_offload, get_auto_offload = _setting("auto_offload", "offload", bool, False)
set_autotune_interval, get_autotune_interval = _setting("autotune_interval", "interval", NonNegativeInt, 0)
set_callback_timeout, get_callback_timeout = _setting("callback_timeout", "timeout", Count, 60)
set_dynamic_shape, get_dynamic_shape = _setting("dynamic_shape", "is_dynamic", bool, False)
set_enable_shared_mem, get_enable_shared_mem = _setting("enable_shared_mem", "enable", bool, True)
set_enable_watchdog, get_enable_watchdog = _setting("enable_watchdog", "enable", bool, True)
set_numa_enable, get_numa_enable = _setting("numa_enable", "numa_enable", bool, False)
set_sending_batches, _ = _setting("sending_batches", "batch_num", int, 0)
set_monitor_sampling_interval, get_monitor_sampling_interval = _setting(
    "monitor_sampling_interval", "interval", Count, 1000
)
set_multiprocessing_timeout_interval, get_multiprocessing_timeout_interval = _setting(
    "multiprocessing_timeout_interval", "interval", Count, 300
)


@checked
def set_enable_autotune(enable: bool, filepath_prefix: str | None = None) -> None:
    """It let MindSpore tune a running pipeline. Here it is only reported back."""
    _values.update(autotune=enable, autotune_prefix=filepath_prefix)


def get_enable_autotune() -> bool:
    """What `set_enable_autotune` was last given."""
    return _values.get("autotune", False)


def load(file: str) -> None:
    """Take the settings of a JSON file."""
    setters: dict[str, Callable[..., None]] = {
        "numParallelWorkers": set_num_parallel_workers,
        "opConnectorSize": set_prefetch_size,
        "seed": set_seed,
        "monitorSamplingInterval": set_monitor_sampling_interval,
    }
    try:
        with open(file, "rb") as text:
            settings = dict(json.load(text))
    except (OSError, TypeError, ValueError) as error:
        raise RuntimeError(f"cannot load settings from {file}: {error}") from None
    for key in setters.keys() & settings.keys():
        setters[key](settings[key])


__all__ = ["load", *(name for name in dir() if name.startswith(("get_", "set_")))]
