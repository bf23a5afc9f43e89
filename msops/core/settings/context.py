"""Process-wide settings. Every device is the CPU: the target picks a model's branch, and a few habits of the device."""

from __future__ import annotations

import os
from typing import Annotated, Any, Literal

from ..checks import Must, NonNegativeInt, PositiveInt, requirement
from ..namespaces import suggestion_for
from . import differences, target

__all__ = """
    GRAPH_MODE PYNATIVE_MODE ParallelMode get_auto_parallel_context get_context get_ps_context
    reset_auto_parallel_context reset_ps_context set_auto_parallel_context set_context set_ps_context
""".split()  # noqa: SIM905

GRAPH_MODE, PYNATIVE_MODE = 0, 1


class ParallelMode:
    """The ways to share training among devices, for `set_auto_parallel_context`."""

    STAND_ALONE = "stand_alone"
    DATA_PARALLEL = "data_parallel"
    HYBRID_PARALLEL = "hybrid_parallel"
    SEMI_AUTO_PARALLEL = "semi_auto_parallel"
    AUTO_PARALLEL = "auto_parallel"
    MODE_LIST = (STAND_ALONE, DATA_PARALLEL, HYBRID_PARALLEL, SEMI_AUTO_PARALLEL, AUTO_PARALLEL)


class Settings:
    """Named values with defaults. A value must have its default's type, unless `types` asks for another."""

    def __init__(
        self, title: str, defaults: dict[str, Any], types: dict[str, Any], old_names: dict[str, str] | None = None
    ) -> None:
        self.title, self.defaults, self.types, self.old_names = title, defaults, types, old_names or {}
        self.given: dict[str, Any] = {}

    def set(self, **kwargs: Any) -> None:
        """Change the settings that are named. If one is unknown or of the wrong type, none changes."""
        values = {self._known(name): value for name, value in kwargs.items()}
        for name, value in values.items():
            requirement(self.types.get(name, type(self.defaults[name]))).enforce(name, value)
        self.given.update(values)

    def get(self, attr_key: str) -> Any:
        """The value of one setting."""
        name = self._known(attr_key)
        return self.given.get(name, self.defaults[name])

    def reset(self) -> None:
        """Put every setting back to its default."""
        self.given.clear()

    def _known(self, name: str) -> str:
        name = self.old_names.get(name, name)
        if name not in self.defaults:
            raise ValueError(f"{self.title} has no setting {name!r}.{suggestion_for(name, self.defaults)}")
        return name


def _all(default: Any, names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), default)


general = Settings(
    "context",
    {
        "mode": GRAPH_MODE,
        "device_target": "CPU",
        "device_id": 0,
        "grad_for_scalar": False,
        "check_bprop": False,
        # The rest tuned the compiler, the hardware or their logs. docs/compatibility.md lists those that did more.
        "max_call_depth": 1000,
        "op_timeout": 600,
        "runtime_num_threads": 30,
        "save_graphs_path": ".",
        **_all(True, "reserve_class_name_in_scope enable_reduce_precision enable_task_sink enable_loop_sink"),
        **_all(True, "enable_mem_reuse enable_ir_fusion"),
        **_all(False, "save_graphs precompile_only enable_sparse enable_graph_kernel enable_dump"),
        **_all(False, "enable_profiling enable_auto_mixed_precision enable_compile_cache pynative_synchronize"),
        **_all(False, "save_compile_cache load_compile_cache disable_format_transform enable_hccl save_ms_model"),
        **_all("", "save_dump_path profiling_options variable_memory_max_size max_device_memory print_file_path"),
        **_all("", "env_config_path auto_tune_mode graph_kernel_flags compile_cache_path mempool_block_size"),
        **_all("", "save_ms_model_path memory_optimize_level"),
    },
    {
        "mode": Annotated[int, Must("GRAPH_MODE or PYNATIVE_MODE", lambda mode: mode in (0, 1))],
        "device_target": Literal["CPU", "GPU", "Ascend", "Davinci"],
        "device_id": NonNegativeInt,
        "max_call_depth": PositiveInt,
    },
)

parallel = Settings(
    "auto_parallel_context",
    {
        "parallel_mode": ParallelMode.STAND_ALONE,
        "device_num": 1,
        "global_rank": 0,
        "pipeline_stages": 1,
        "grad_accumulation_step": 1,
        "optimizer_weight_shard_size": -1,
        "search_mode": "dynamic_programming",
        "dataset_strategy": "data_parallel",
        "communi_parallel_mode": "all_group_parallel",
        "all_reduce_fusion_config": [],
        **_all({}, "comm_fusion parallel_optimizer_config"),
        **_all(True, "gradient_fp32_sync loss_repeated_mean"),
        **_all(False, "gradients_mean parameter_broadcast full_batch enable_parallel_optimizer enable_alltoall"),
        **_all(False, "sharding_propagation optimizer_weight_shard_aggregated_save"),
        **_all("", "strategy_ckpt_load_file strategy_ckpt_save_file group_ckpt_save_file"),
    },
    {
        "parallel_mode": Literal[
            "stand_alone", "data_parallel", "hybrid_parallel", "semi_auto_parallel", "auto_parallel"
        ],
        "device_num": PositiveInt,
        "global_rank": NonNegativeInt,
        "pipeline_stages": PositiveInt,
        "search_mode": Literal["dynamic_programming", "recursive_programming", "sharding_propagation"],
        "dataset_strategy": str | tuple,
    },
    {
        "mirror_mean": "gradients_mean",
        "cast_before_mirror": "gradient_fp32_sync",
        "auto_parallel_search_mode": "search_mode",
    },
)

parameter_server = Settings("ps_context", {"enable_ps": False}, {})

set_auto_parallel_context, get_auto_parallel_context = parallel.set, parallel.get
reset_auto_parallel_context = parallel.reset
get_ps_context, reset_ps_context = parameter_server.get, parameter_server.reset


def set_ps_context(**kwargs: Any) -> None:
    """`enable_ps` acted only in a process that had been given a role, and there it is refused."""
    if kwargs.get("enable_ps") and os.environ.get("MS_ROLE"):
        raise NotImplementedError("msops has no parameter server; unset MS_ROLE to train alone, or use mpirun")
    parameter_server.set(**kwargs)


def set_context(**kwargs: Any) -> None:
    """Change settings of the process, such as `mode` and `device_target`."""
    if kwargs.get("device_target") == "Davinci":
        kwargs["device_target"] = "Ascend"
    general.set(**kwargs)
    target.choose_device(general.get("device_target"))


def get_context(attr_key: str) -> Any:
    """The value of one setting of `set_context`."""
    if attr_key == "mode":
        return GRAPH_MODE if in_graph_mode() else PYNATIVE_MODE
    return general.get(attr_key)


def has_full_batch() -> bool:
    """Whether every rank is given the whole batch. Later releases spelled that as a strategy."""
    return parallel.get("full_batch") or parallel.get("dataset_strategy") == "full_batch"


def in_graph_mode() -> bool:
    mode = general.given.get("mode")
    return not differences.PYNATIVE_BY_DEFAULT if mode is None else mode == GRAPH_MODE
