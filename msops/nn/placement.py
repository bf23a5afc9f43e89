"""A cell among several ranks, and the methods with which it advised the compiler, none of which changes a number."""

from __future__ import annotations

import functools
from typing import Any

from ..communication import groups
from ..core import context
from ..core.checks import NonNegativeInt, checked
from ..core.registry import op
from ..core.state import state
from ..graph.sharding import strategies_apply
from .tree import CellTree


class Placement(CellTree):
    pipeline_stage = cell_type = cell_init_args = None
    param_prefix = ""
    __scope: str | None = None
    parameter_broadcast_done = False
    parameter_layout_dict: dict[str, Any] = {}  # every parameter is whole
    parallel_parameter_name_list = ()

    def _join_ranks(self) -> None:
        """Before a call, do what the parallel context asks for."""
        if strategies_apply() and (size := groups.place().size) > 1:
            raise NotImplementedError(
                f"msops does not split operators among ranks, so in {context.parallel.get('parallel_mode')} mode "
                f"these {size} would train apart. Use ParallelMode.DATA_PARALLEL, or run one process"
            )
        if context.parallel.get("parameter_broadcast") and not (self.parameter_broadcast_done or state.compiling):
            self.__take_weights_of_rank_0()

    def __take_weights_of_rank_0(self) -> None:
        """A train step takes them all. Other cells skip the parts that have run, so a rank may evaluate alone."""
        cells: list[Any] = [cell for _, cell in self.cells_and_names()]
        trains = any(cell.updates_weights for cell in cells)
        due = [cell for cell in cells if trains or not cell.parameter_broadcast_done]
        for weight in dict.fromkeys(weight for cell in due for weight in cell.get_parameters(expand=False)):
            if not weight.layerwise_parallel:
                weight.rebind(groups.find(groups.HCCL_WORLD_COMM_GROUP).broadcast(weight.frozen(), root=0))
        for cell in due:
            cell.parameter_broadcast_done = True

    def _accepting(self, *advice: Any, **named_advice: Any) -> Any:
        return self

    set_auto_parallel = set_data_parallel = set_broadcast_flag = set_param_ps = set_jit_config = _accepting
    set_inputs = flatten_weights = shard = exec_checkpoint_graph = _accepting

    @checked
    def set_comm_fusion(self, fusion_type: NonNegativeInt, recurse: bool = True) -> Any:
        for parameter in self.trainable_params(recurse):
            parameter.comm_fusion = fusion_type
        return self

    @checked
    def recompute(
        self,
        mode: bool = True,
        output_recompute: bool = False,
        *,
        mp_comm_recompute: bool = True,
        parallel_optimizer_comm_recompute: bool = False,
        recompute_slice_activation: bool = False,
    ) -> None:
        """It traded time for a device's memory."""
        if self.__scope is not None:
            raise RuntimeError(f"recompute was already called on this {type(self).__name__}")
        self.__scope = "recompute_" if mode else ""

    def get_scope(self) -> str | None:
        """The prefix by which the compiler knew this cell's operators."""
        return self.__scope or None

    def infer_param_pipeline_stage(self) -> list[Any]:
        """The parameters of this process's stage, which is the whole pipeline."""
        return self.trainable_params()

    def parameters_broadcast_dict(self, recurse: bool = True) -> dict[str, Any] | None:
        return {name: p for name, p in self.parameters_dict(recurse).items() if not p.layerwise_parallel} or None

    def update_cell_prefix(self) -> None:
        """Give each cell below its path, as `param_prefix`."""
        for path, cell in self.cells_and_names():
            cell.param_prefix = path

    def update_cell_type(self, cell_type: str) -> None:
        self.cell_type = cell_type  # type: ignore[assignment]


def spare_operator(name: str) -> Any:
    """An operator that MindSpore's layer held and ours does without. Models reach for it, to shard it."""
    return functools.cached_property(lambda _: getattr(op, name)())
