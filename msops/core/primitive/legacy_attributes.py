"""A primitive's attributes, and what else it told MindSpore's compiler. Legacy code sets and reads them."""

from __future__ import annotations

import copy
import importlib
import re
import sys
from collections.abc import Sequence
from typing import Any

from .. import registry
from ..checks import PositiveInt, checked
from ..settings import differences


class Attributes:
    """A primitive's attributes are its public fields.

    MindSpore's kernels read a copy of them, which only `add_prim_attr` reached. So when a script assigns to a field of
    one of our primitives, the field shows the new value, and calls go to a twin that keeps the old.
    """

    strategy: Any = None
    _twin: Any = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] != "_" and hasattr(self, name):
            by_a_script = not sys._getframe(1).f_globals.get("__name__", "").startswith("msops.")
            if by_a_script and not self._was_read_in_python(name):
                self._twin = self._twin or copy.copy(self)
            elif self._twin:
                setattr(self._twin, name, value)
        object.__setattr__(self, name, value)

    def _was_read_in_python(self, name: str) -> bool:
        """As in users' own primitives, in hooks, and where a field chose nothing but the shape of the result."""
        if not type(self).__module__.startswith("msops.") or callable(getattr(self, name)):
            return True
        kind = type(self).__name__
        if (kind, name) == ("Squeeze", "axis") or (kind.startswith("Reduce") and name == "keep_dims"):
            return bool(differences.SHAPE_FIELDS_ACT)
        return (kind, name) in (("ResizeBilinear", "size"), ("AdaptiveAvgPool2D", "output_size"))

    @property
    def attrs(self) -> dict[str, Any]:
        fields = vars(self._twin or self)
        return {name: value for name, value in fields.items() if not name.startswith("_") and name != "name"}

    def get_attr_dict(self) -> dict[str, Any]:
        return self.attrs

    def add_prim_attr(self, name: str, value: Any) -> Any:
        setattr(self, name, value)
        if self._twin:
            self._twin.add_prim_attr(name, value)
        return self

    def del_prim_attr(self, name: str) -> Any:
        vars(self).pop(name, None)
        if self._twin:
            self._twin.del_prim_attr(name)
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
        self.strategy = self.in_strategy = in_strategy or strategy
        self.out_strategy = out_strategy
        return self

    set_strategy = shard

    def recompute(self, mode: bool = True) -> Any:
        """Like the three below, a note for the graph compiler, which changes no number."""
        return self.add_prim_attr("recomputed", mode)

    def set_stage(self, stage: int) -> Any:
        return self.add_prim_attr("stage", stage)

    def set_prim_instance_name(self, instance_name: str) -> Any:
        return self.add_prim_attr("instance_name", instance_name)

    set_instance_name = set_prim_instance_name

    def set_const_prim(self, const_prim: bool) -> None:
        """Like the next, it told the compiler what to fold. Everything is computed at once here."""

    def set_const_input_indexes(self, indexes: Sequence[int]) -> None:
        pass

    set_is_const_value = set_const_prim

    def init_prim_io_names(self, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        self.input_names, self.output_names = inputs, outputs


class ByName(Attributes):
    """What `Primitive("tuple_len")` calls: MindSpore found an operator, or a step of Python's own, by its name."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *inputs: Any) -> Any:
        ops = importlib.import_module(registry.families_package.rpartition(".")[0])
        snake_case = re.sub("(?<=[a-z])(?=[A-Z])", "_", self.name).lower().replace("get_item", "getitem")
        found = getattr(ops, self.name, None) or getattr(ops, snake_case, None)
        if found is None:
            raise NotImplementedError(f"msops has no operator called {self.name}")
        return (found(**self.attrs) if isinstance(found, type) else found)(*inputs)
