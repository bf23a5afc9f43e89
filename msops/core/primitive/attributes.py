"""What primitives told MindSpore's compiler. Legacy code sets and reads it; no number depends on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..checks import PositiveInt, checked


class Attributes:
    """A primitive's attributes are its public fields."""

    strategy: Any = None

    @property
    def attrs(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_") and name != "name"}

    def get_attr_dict(self) -> dict[str, Any]:
        return self.attrs

    def add_prim_attr(self, name: str, value: Any) -> Any:
        setattr(self, name, value)
        return self

    def del_prim_attr(self, name: str) -> Any:
        vars(self).pop(name, None)
        return self

    add_attr, del_attr = add_prim_attr, del_prim_attr

    @checked
    def shard(
        self,
        in_strategy: Sequence[Sequence[PositiveInt]] | None = None,
        out_strategy: Sequence[Sequence[PositiveInt]] | None = None,
        *,
        strategy: Sequence[Sequence[PositiveInt]] | None = None,
    ) -> Any:
        """Say into how many parts each axis of each input would be cut. That changes no number."""
        self.strategy, self.out_strategy = in_strategy or strategy, out_strategy
        return self

    set_strategy = shard

    def recompute(self, mode: bool = True) -> Any:
        """Like the three below, a note for the graph compiler, which changes no number."""
        return self.add_prim_attr("recomputed", mode)

    def set_stage(self, stage: int) -> Any:
        return self.add_prim_attr("stage", stage)

    def set_prim_instance_name(self, instance_name: str) -> Any:
        return self.add_prim_attr("instance_name", instance_name)

    def init_prim_io_names(self, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        self.input_names, self.output_names = inputs, outputs
