"""The private helpers of `mindspore.parallel` that model code imports."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..communication.management import device_count, device_rank
from ..core.settings import context
from ..core.settings.context import Settings
from ..core.tensor import Tensor

__all__ = """
    _AutoParallelContext _device_number_check _get_device_num _get_enable_parallel_optimizer _get_full_batch
    _get_global_rank _get_gradients_mean _get_mirror_mean _get_parallel_mode _get_parameter_broadcast
    _get_pipeline_stages _get_ps_mode_rank _is_role_pserver _is_role_sched _is_role_worker _need_to_full
    _parameter_broadcast_check _set_multi_subgraphs _to_full_shapes _to_full_tensor auto_parallel_context
    destroy_allgather_cell get_algo_parameters get_cost_model_context reset_algo_parameters reset_cost_model_context
    set_algo_parameters set_cost_model_context _cache_enable _check_full_batch _enable_distributed_mindrt
    _get_auto_parallel_context _get_stage_device_num _is_in_auto_parallel_mode _is_ps_mode _is_sharding_propagation
    _parallel_predict_check _reset_auto_parallel_context _reset_op_id _reset_op_id_with_offset
    _set_auto_parallel_context
""".split()  # noqa: SIM905

_get_parallel_mode = partial(context.parallel.get, "parallel_mode")
_get_gradients_mean = _get_mirror_mean = partial(context.parallel.get, "gradients_mean")
_get_parameter_broadcast = partial(context.parallel.get, "parameter_broadcast")
_get_enable_parallel_optimizer = partial(context.parallel.get, "enable_parallel_optimizer")
_get_pipeline_stages = partial(context.parallel.get, "pipeline_stages")
_get_full_batch = context.has_full_batch
_get_device_num, _get_global_rank = device_count, device_rank
_set_auto_parallel_context, _get_auto_parallel_context = context.parallel.set, context.parallel.get
_reset_auto_parallel_context = context.parallel.reset


def _get_stage_device_num() -> int:
    return device_count() // _get_pipeline_stages()


def _is_in_auto_parallel_mode() -> bool:
    return _get_parallel_mode() in (context.ParallelMode.SEMI_AUTO_PARALLEL, context.ParallelMode.AUTO_PARALLEL)


def _is_sharding_propagation() -> bool:
    setting = context.parallel.get
    return bool(setting("search_mode") == "sharding_propagation" or setting("sharding_propagation"))


def _reset_op_id() -> None:
    """Like its twins below, it prepared a graph to be sharded."""


_reset_op_id_with_offset = _parallel_predict_check = _check_full_batch = _reset_op_id


def _device_number_check(parallel_mode: str, device_number: int) -> None:
    if parallel_mode == context.ParallelMode.STAND_ALONE and device_number != 1:
        raise ValueError(f"stand_alone mode has one device, not {device_number}")


def _parameter_broadcast_check(parallel_mode: str, parameter_broadcast: bool) -> None:
    if parallel_mode == context.ParallelMode.STAND_ALONE and parameter_broadcast:
        raise ValueError("stand_alone mode has nobody to broadcast parameters to")


def _need_to_full() -> bool:
    """Whether a batch must be padded to that of all devices together. Nothing is sharded here, so it never must."""
    return False


def _to_full_shapes(shapes: Sequence[Sequence[int]], device_num: int) -> list[tuple[int, ...]]:
    return [tuple(side * device_num if axis == 0 else side for axis, side in enumerate(shape)) for shape in shapes]


def _to_full_tensor(
    elem: Any, global_device_num: int, global_rank: int, scaling_sens: Any = None
) -> tuple[Tensor, ...]:
    """Each array as this rank's rows of a batch that is otherwise zero."""
    if global_rank >= global_device_num:
        raise ValueError(f"there is no rank {global_rank} among {global_device_num} devices")
    arrays = map(np.asarray, elem if isinstance(elem, (tuple, list)) else [elem])
    full = [
        np.concatenate([x if rank == global_rank else np.zeros_like(x) for rank in range(global_device_num)])
        for x in arrays
    ]
    return tuple(map(Tensor, full + [np.float32(scaling_sens)] * bool(scaling_sens)))


class _AutoParallelContext:
    """Has a `get_x` and a `set_x` for each setting."""

    _ALIASES = {"all_reduce_fusion_split_indices": "all_reduce_fusion_config"}

    def __getattr__(self, method: str) -> Callable[..., Any]:
        verb, _, name = method.partition("_")
        name = self._ALIASES.get(name, context.parallel.old_names.get(name, name))
        if verb == "get" and name in context.parallel.defaults:
            return lambda group="": context.parallel.get(name)
        if verb == "set" and name in context.parallel.defaults:
            return lambda value, group="": context.parallel.set(**{name: value})
        if verb == "get" and name.endswith("_is_set"):
            return lambda: name.removesuffix("_is_set") in context.parallel.given
        raise AttributeError(f"auto_parallel_context() has no {method}")

    reset = staticmethod(context.parallel.reset)


auto_parallel_context = _AutoParallelContext

# What steered the search for a sharding.
_algorithm = Settings(
    "algo_parameters",
    {
        "fully_use_devices": True,
        "elementwise_op_strategy_follow": False,
        "enable_algo_approxi": False,
        "algo_approxi_epsilon": 0.1,
        "tensor_slice_align_enable": False,
        "tensor_slice_align_size": 16,
    },
    {},
)
set_algo_parameters, get_algo_parameters, reset_algo_parameters = _algorithm.set, _algorithm.get, _algorithm.reset
_cost_model: dict[str, Any] = {}
set_cost_model_context, get_cost_model_context = _cost_model.update, _cost_model.__getitem__
reset_cost_model_context = _cost_model.clear


def _set_multi_subgraphs(multi_subgraph: bool = True) -> None:
    _cost_model["multi_subgraphs"] = multi_subgraph


def destroy_allgather_cell() -> None:
    """It dropped the cell that gathered split weights. None is split here."""


def _is_role_worker() -> bool:
    """There is no parameter server, so a process has none of its roles."""
    return False


_is_role_pserver = _is_role_sched = _is_ps_mode = _cache_enable = _enable_distributed_mindrt = _is_role_worker


def _get_ps_mode_rank() -> int:
    raise RuntimeError("msops has no parameter server, so there is no rank within one")
