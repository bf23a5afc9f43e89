"""The methods with which a cell advised the graph compiler. None of them changes a number."""

from __future__ import annotations

from typing import Any

from ..core.checks import NonNegativeInt, checked
from ..core.tensor.dynamic import require_as_declared
from .legacy_attributes import add_legacy_attributes
from .seams import Seams


class CompilerHints(Seams):
    pipeline_stage = cell_type = cell_init_args = None
    param_prefix = ""
    _dynamic_shape_inputs: tuple[Any, ...] | None = None
    __scope: str | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__module__.startswith("msops.nn."):
            add_legacy_attributes(cls)

    def _accepting(self, *advice: Any, **named_advice: Any) -> Any:
        """Advice for the compiler or the devices, which changes no number."""
        return self

    set_auto_parallel = set_data_parallel = set_broadcast_flag = set_param_ps = set_jit_config = _accepting
    flatten_weights = shard = exec_checkpoint_graph = _accepting
    generate_scope = load_parameter_slice = remove_redundant_parameters = _accepting

    def set_inputs(self, *inputs: Any) -> None:
        """Declare the inputs, with `Tensor(shape=[None, ...])` where a side varies. A graph then takes no others."""
        if any(isinstance(x, str) for x in inputs):
            raise TypeError("set_inputs takes no string")
        self._dynamic_shape_inputs = inputs

    def get_inputs(self) -> tuple[Any, ...] | None:
        """What `set_inputs` declared."""
        return self._dynamic_shape_inputs

    def _check_compile_dynamic_shape(self, *inputs: Any) -> None:
        if (declared := self._dynamic_shape_inputs) and declared[0] is not None:
            require_as_declared(inputs, declared)

    @checked
    def set_comm_fusion(self, fusion_type: NonNegativeInt, recurse: bool = True) -> Any:
        """Number the bundle in which these weights' gradients travelled. That changes no result."""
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

    def update_cell_prefix(self) -> None:
        """Give each cell below its path, as `param_prefix`."""
        for path, cell in self.cells_and_names():
            cell.param_prefix = path

    def update_cell_type(self, cell_type: str) -> None:
        """Keep a label as `cell_type`."""
        self.cell_type = cell_type  # type: ignore[assignment]
