"""What tensors and primitives told MindSpore's compiler. Legacy code sets and reads it; no number depends on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .checks import PositiveInt, checked


class AlreadyInitialized:
    """Of Tensor. Initializers run at once, so none is ever pending."""

    init = param_info = None
    has_init = const_arg = virtual_flag = False
    init_flag = init_finished = True

    def init_data(self, slice_index: int | None = None, shape: Any = None, opt_shard_group: Any = None) -> Any:
        if shape is not None and tuple(shape) != self.shape:  # type: ignore[attr-defined]
            raise NotImplementedError("msops keeps every tensor whole, so it cannot initialize a slice of one")
        return self

    to_tensor = init_data

    @checked
    def set_const_arg(self, const_arg: bool = True) -> Any:
        self.const_arg = const_arg
        return self

    def is_init(self) -> bool:
        return self.init_flag

    def set_init_flag(self, flag: bool) -> None:
        self.init_flag = flag


class Attributes:
    """Of Primitive. Its attributes are its public fields."""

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
