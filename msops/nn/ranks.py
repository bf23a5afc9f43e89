"""A cell among several ranks."""

from __future__ import annotations

from typing import Any

from ..communication import groups
from ..core.settings import context
from ..core.state import state
from ..graph.sharding import strategies_apply
from .compiler_hints import CompilerHints


class AmongRanks(CompilerHints):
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
            vars(cell)["parameter_broadcast_done"] = True

    def parameters_broadcast_dict(self, recurse: bool = True) -> dict[str, Any] | None:
        """By name, the parameters that all ranks share; None if there are none."""
        return {name: p for name, p in self.parameters_dict(recurse).items() if not p.layerwise_parallel} or None
