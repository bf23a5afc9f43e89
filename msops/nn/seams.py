"""Private parts of MindSpore's Cell, which libraries call or override."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..core.tensor import dtype as mstype
from .tree import CellTree


class Seams(CellTree):
    def __getattr__(self, name: str) -> Any:
        """It was the way to every child and weight, and so scripts call it by name."""
        for members in vars(self).get("_params", ()), vars(self).get("_cells", ()):
            if name in members:
                return members[name]
        return object.__getattribute__(self, name)

    def _set_mixed_precision_type_recursive(self, mixed_type: mstype.DType) -> None:
        self.add_flags(fp16=mixed_type is mstype.float16, fp32=mixed_type is mstype.float32)
        for cell in self.cells():
            cell._set_mixed_precision_type_recursive(mixed_type)

    def _children_scope_recursive(self, parent_prefix: str = "Default") -> Iterator[tuple[str, Any]]:
        children = [(f"{parent_prefix}/{name}-{cell.cls_name}", cell) for name, cell in self.name_cells().items()]
        yield from children
        for scope, cell in children:
            yield from cell._children_scope_recursive(scope)

    def _run_construct(self, cast_inputs: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self.construct(*cast_inputs, **kwargs)

    def run_construct(self, cast_inputs: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """`construct` alone, for a subclass that has its own `__call__`."""
        return self._run_construct(cast_inputs, kwargs)

    _set_attr_for_tensor = _set_attr_for_cell = _set_attr_for_parameter = CellTree.__setattr__
    _set_attr_for_params = _set_attr_for_parameter_tuple = CellTree.__setattr__
    _update_local_parameters_name = CellTree.update_parameters_name
