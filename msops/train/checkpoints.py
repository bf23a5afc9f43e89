"""Saving a network's parameters, and loading them by name."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..core.checks import checked, describe, renamed
from ..core.settings import log
from ..core.tensor import Tensor, wrap
from ..core.weights.parameter import Parameter
from ..formats import ckpt
from ..nn.cell import Cell
from ..nn.layers.recurrent import refuse_other_lstm_layouts
from ._background import finish_saving, is_saving, run_save

__all__ = ["async_ckpt_thread_status", "load_checkpoint", "load_param_into_net", "save_checkpoint"]


@renamed(parameter_list="save_obj", train_network="save_obj")
@checked
def save_checkpoint(
    save_obj: Cell | list[dict],
    ckpt_file_name: str | os.PathLike,
    integrated_save: bool | str = True,  # noqa: ARG001
    async_save: bool = False,
    append_dict: dict | None = None,
    enc_key: bytes | None = None,
    enc_mode: str = "AES-GCM",
    model_type: str = "normal",  # noqa: ARG001
) -> None:
    """Write a cell's parameters, or a list of `{"name": ..., "data": tensor}`, to a `.ckpt` file.

    The earlier file stays whole until the new one is. `append_dict` adds numbers, strings or tensors. Parameters are
    never split here, so `integrated_save` changes nothing, and neither does the `model_type` of 0.5.
    """
    if enc_key is not None:
        raise NotImplementedError(f"msops does not encrypt checkpoints with {enc_mode}; leave 'enc_key' out")
    if isinstance(save_obj, Cell):
        named = list(_keyed(save_obj).items())
    else:
        named = [(entry["name"], entry["data"]) for entry in save_obj]
    values = _storable([*named, *(append_dict or {}).items()])
    path = os.path.abspath(ckpt_file_name).removesuffix(".ckpt") + ".ckpt"
    run_save(lambda: ckpt.write(path, values), async_save)


def _keyed(net: Cell) -> dict[str, Parameter]:
    """Of parameters that share a name, MindSpore saved only the last. The others are `name#1`, `name#2`, ... here."""
    parameters, seen = list(net.get_parameters()), Counter[str]()
    counts, keyed = Counter(parameter.name for parameter in parameters), {}
    for parameter in parameters:
        seen[name := parameter.name] += 1
        keyed[name if seen[name] == counts[name] else f"{name}#{seen[name]}"] = parameter
    return keyed


def _storable(named: Iterable[tuple[str, Any]]) -> ckpt.Values:
    given: dict[str, Any] = {}
    for name, value in named:
        if not isinstance(name, str) or not isinstance(value, (Tensor, str, int, float)):
            raise TypeError(
                f"a checkpoint maps names to tensors, numbers or strings, not {name!r} to {describe(value)}"
            )
        if given.get(name, value) is not value and not np.array_equal(_value(given[name]), _value(value)):
            raise ValueError(f"two different values are named {name!r}, and a checkpoint can keep only one; rename one")
        given[name] = value
    return {name: _value(value) for name, value in given.items()}


def _value(value: Any) -> Any:
    return value if isinstance(value, str) else Tensor(value).frozen()


def async_ckpt_thread_status() -> bool:
    """Whether a save is still running in the background."""
    return is_saving()


@checked
def load_checkpoint(
    ckpt_file_name: str | os.PathLike,
    net: Cell | str | None = None,
    strict_load: bool | Cell = False,
    filter_prefix: str | Sequence[str] | None = None,
    dec_key: bytes | None = None,
    dec_mode: str = "AES-GCM",
    specify_prefix: str | Sequence[str] | None = None,
    model_type: str = "normal",  # noqa: ARG001
) -> dict[str, Any]:
    """The file's Parameters and strings by name, which are also loaded into `net` if that is given.

    Only names that start with a `specify_prefix`, and with no `filter_prefix`, are read. The `model_type` of 0.5
    changes nothing.
    """
    if isinstance(net, str):  # in 0.5 the second argument was `model_type`, and the third `net`
        net, strict_load = strict_load if isinstance(strict_load, Cell) else None, False
    if dec_key is not None:
        raise NotImplementedError(f"msops does not decrypt {dec_mode}; save the checkpoint without a key in MindSpore")
    kept, dropped = _prefixes(specify_prefix) or ("",), _prefixes(filter_prefix)
    finish_saving()
    if not os.path.isfile(ckpt_file_name):
        raise ValueError(f"there is no checkpoint file at {os.path.abspath(ckpt_file_name)}")
    values = ckpt.read(ckpt_file_name, lambda name: name.startswith(kept) and not name.startswith(dropped))
    if not values:
        raise ValueError(f"no parameter of {ckpt_file_name} is left by 'filter_prefix' and 'specify_prefix'")
    loaded = {name: value if isinstance(value, str) else Parameter(wrap(value), name) for name, value in values.items()}
    if net is not None:
        load_param_into_net(net, loaded, bool(strict_load))
    return loaded


def _prefixes(given: str | Sequence[str] | None) -> tuple[str, ...]:
    prefixes = (given,) if isinstance(given, str) else tuple(given or ())
    if given is not None and not (prefixes and all(prefixes)):
        raise ValueError(f"a prefix cannot be empty, but got {given!r}")
    return prefixes


@checked
def load_param_into_net(net: Cell, parameter_dict: dict, strict_load: bool = False) -> list[str]:
    """Give each parameter the value under its name. Returns the names that found none, and warns of them.

    Unless `strict_load` is set, the keys may carry a prefix, and values are converted among floats or among integers.
    If any value does not fit, no parameter is changed.
    """
    for key, value in parameter_dict.items():
        if not isinstance(key, str) or not isinstance(value, (Tensor, str)):
            raise TypeError(f"'parameter_dict' must map names to Parameters, but maps {key!r} to {describe(value)}")
    parameters = _keyed(net)
    keys = _matching_keys(list(parameters), parameter_dict, strict_load)
    found = {p: keys.get(own) or keys.get(p.name) for own, p in parameters.items()}
    values = {p: _fitted(parameter_dict[key], p, strict_load) for p, key in found.items() if key is not None}
    missing = [parameter.name for parameter, key in found.items() if key is None]
    if missing:
        refuse_other_lstm_layouts(
            net, missing, {key: parameter_dict[key] for key in parameter_dict.keys() - keys.values()}
        )
    for parameter, value in values.items():
        Parameter.set_data(parameter, value)  # scripts assign to `set_data` by mistake
    if missing:
        log.warning(f"{len(missing)} parameters are not in the checkpoint, and keep their values: {', '.join(missing)}")
    return missing


def _matching_keys(names: list[str], offered: dict[str, Any], strict: bool) -> dict[str, str]:
    """The key for each name. A prefix that makes one missing name a key is then tried on all the others."""
    keys = {name: name for name in names if name in offered}
    if strict:
        return keys
    missing = set(names) - keys.keys()
    first_prefix: dict[str, str] = {}
    lengths, served = set(map(len, missing)), defaultdict(list)
    for key in offered:
        for name in missing.intersection(key[-length:] for length in lengths):
            first_prefix.setdefault(name, key.removesuffix(name))
            served[key.removesuffix(name)].append(name)
    for name in names:
        if name not in keys and (prefix := first_prefix.get(name)):
            log.warning(f"loading parameters from the keys that start with {prefix!r}")
            keys.update({other: prefix + other for other in served[prefix] if other not in keys})
    return keys


def _fitted(value: Any, parameter: Parameter, strict: bool) -> Tensor:
    problem = f"{parameter.name} is {describe(parameter)} in the network, but {describe(value)} in the checkpoint"
    if not isinstance(value, Tensor):
        raise RuntimeError(problem)
    has_trailing_ones = value.shape[: parameter.ndim] == parameter.shape and value.size == parameter.size
    if not (has_trailing_ones or value.size == parameter.size == 1):
        raise RuntimeError(problem)
    if value.dtype is not parameter.dtype and (strict or value.dtype.kind is not parameter.dtype.kind):
        raise RuntimeError(problem)
    return Tensor(wrap(value.frozen().reshape(parameter.shape)), parameter.dtype)
