"""The half of Cell that is a tree: its children, its parameters, and their names."""

from __future__ import annotations

import weakref
from collections import OrderedDict
from collections.abc import Iterator, ValuesView
from typing import TYPE_CHECKING, Any

from ..core.checks import describe
from ..core.registry import op
from ..core.state import state
from ..core.tensor import Tensor, tensors_in
from ..core.weights.parameter import UNNAMED, Parameter, ParameterTuple


class SetByInit:
    """A field that every cell has, unless its class forgot to call the base's `__init__`."""

    def __get__(self, cell: Any, owner: type) -> Any:
        if cell is None:
            return self
        raise AttributeError(f"{owner.__name__}.__init__ must call super().__init__() first", name="__init__")


class Children(OrderedDict[str, Any]):
    """A cell's `_cells`. Scripts exchange a child by writing here, so the attribute of that name follows."""

    owner: Any = None  # a weak reference
    _listed: list[Any] | None = None

    def listed(self) -> list[Any]:
        """The children in order, which a loop over positions asks for at every turn. Do not change the list."""
        if self._listed is None or len(self._listed) != len(self):
            self._listed = list(self.values())
        return self._listed

    def move_to_end(self, key: str, last: bool = True) -> None:
        super().move_to_end(key, last)
        self._listed = None

    def __setitem__(self, name: str, child: Any) -> None:
        if self._listed is not None and name not in self and len(self._listed) == len(self):
            self._listed.append(child)
        else:
            self._listed = None
        super().__setitem__(name, child)
        if self.owner and name.isidentifier() and (owner := self.owner()) is not None:
            vars(owner)[name] = child

    def __reduce__(self) -> tuple[Any, ...]:
        return Children, (list(self.items()),)


class CellTree:
    """Assigning a cell or a parameter to an attribute registers it. It stays a plain attribute too, quick to read.

    A parameter's name is a field, which is rewritten whenever a cell above it is attached to a parent.
    """

    _params: dict[str, Any] = SetByInit()  # type: ignore[assignment]
    _cells: dict[str, Any] = SetByInit()  # type: ignore[assignment]

    def __init__(self, auto_prefix: bool = True) -> None:
        if isinstance(auto_prefix, Tensor):
            name = type(self).__name__
            raise TypeError(f"{name} is a class: make the cell, then call it, as {name}()(x)")
        vars(self).update(_params=OrderedDict(), _auto_prefix=auto_prefix)
        self.__setstate__({"_cells": {}})

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, _cells=Children(fields["_cells"]))
        vars(self)["_cells"].owner = weakref.ref(self)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __setattr__(self, name: str, value: Any) -> None:
        if state.graph and vars(self).get("_params", {}).get(name) is None:
            state.graph.memory.note_change(self)
        params, cells = vars(self).get("_params", {}), vars(self).get("_cells", {})
        if params.get(name) is not None and value is not None and (state.running or not isinstance(value, Parameter)):
            self.__assign(params[name], value)
        elif isinstance(value, (Parameter, ParameterTuple, CellTree)):
            self.__adopt(name, value)
        elif cells.get(name) is not None and value is not None:
            raise TypeError(f"'{name}' is a Cell, and cannot be replaced by {describe(value)}")
        else:
            params.pop(name, None)
            if name in cells:
                cells[name] = None
            if not state.running:  # outside `construct`
                _mark_as_constants(value)
            object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        self._params.pop(name, None)
        self._cells.pop(name, None)
        object.__delattr__(self, name)

    def __assign(self, parameter: Parameter, value: Any) -> None:
        if state.running:  # in `construct` or a hook
            op.assign(parameter, op.cast(value, parameter.dtype))
        elif isinstance(value, Tensor):
            parameter.set_data(value)
        else:
            raise TypeError(f"{parameter.name} is a Parameter, and cannot be replaced by {describe(value)}")

    def __adopt(self, name: str, value: Parameter | ParameterTuple | CellTree) -> None:
        if "_params" not in vars(self):
            raise AttributeError(f"{type(self).__name__} must call super().__init__() before it sets '{name}'")
        if (self._params if isinstance(value, CellTree) else self._cells).get(name) is not None:
            raise TypeError(f"'{name}' cannot change between a Cell and a Parameter")
        if isinstance(value, CellTree):
            if self._auto_prefix:
                value.update_parameters_name(f"{name}.")
            self._cells[name] = value
        elif isinstance(value, Parameter):
            value.name = name if value.name == UNNAMED else value.name
            self._params[name] = value
        else:
            self.__adopt_all(value, vars(self).get(name))
        object.__setattr__(self, name, value)

    def __adopt_all(self, parameters: ParameterTuple, replaced: Any) -> None:
        """Their keys are their names, made distinct so that none hides another, unless that one is being replaced."""
        may_hide = set(map(id, replaced)) if isinstance(replaced, ParameterTuple) else set()
        for index, parameter in enumerate(parameters):
            if parameter.name == UNNAMED:
                parameter.name = f"{UNNAMED}${len(self._params)}"
            holder = self._params.get(parameter.name, parameter)
            is_free = holder is parameter or id(holder) in may_hide
            self._params[parameter.name if is_free else f"{parameter.name}${index}"] = parameter

    def insert_param_to_cell(
        self, param_name: str, param: Parameter | None, check_name: bool = True, check_name_contain_dot: bool = True
    ) -> None:
        """Add a parameter as the attribute `param_name`."""
        self.__require_free(param_name, self._params, dots=not (check_name and check_name_contain_dot))
        if not isinstance(param, (Parameter, type(None))):
            raise TypeError(f"'param' must be a Parameter, but got {describe(param)}")
        setattr(self, param_name, param)

    def insert_child_to_cell(self, child_name: str, child_cell: Any = None, *, child: Any = None) -> None:
        """Unlike an assignment, this leaves the names of the child's parameters as they are."""
        child = child_cell if child is None else child
        self.__require_free(child_name, self._cells, dots=False)
        if not isinstance(child, (CellTree, type(None))):
            raise TypeError(f"a child must be a Cell, but got {describe(child)}")
        self._cells[child_name] = vars(self)[child_name] = child

    def __require_free(self, name: str, own_kind: dict[str, Any], dots: bool) -> None:
        if not name or ("." in name and not dots) or (hasattr(self, name) and name not in own_kind):
            raise KeyError(f"{name!r} is empty, has a dot, or is taken in {type(self).__name__}")

    def name_cells(self) -> OrderedDict[str, Any]:
        """The direct children, each under its first name."""
        first_names: dict[Any, str] = {}
        for name, cell in self._cells.items():
            first_names.setdefault(cell, name)
        return OrderedDict((name, cell) for cell, name in first_names.items() if cell is not None)

    def cells(self) -> ValuesView[Any]:
        """The cells directly below this one."""
        return self.name_cells().values()

    def cells_and_names(self, cells: set[Any] | None = None, name_prefix: str = "") -> Iterator[tuple[str, Any]]:
        """This cell and all below it, each once, with its path. `cells` are those to leave out."""
        seen = cells or set()
        if self not in seen:
            seen.add(self)
            yield name_prefix, self
            for name, cell in list(self._cells.items()):
                if cell is not None:
                    yield from cell.cells_and_names(seen, _path(name_prefix, name))

    def parameters_and_names(self, name_prefix: str = "", expand: bool = True) -> Iterator[tuple[str, Parameter]]:
        """Each parameter once, with its path, which need not be its name."""
        seen = set()
        for path, cell in self.cells_and_names(name_prefix=name_prefix) if expand else [(name_prefix, self)]:
            for name, parameter in list(cell._params.items()):
                if id(parameter) not in seen:
                    seen.add(id(parameter))
                    yield _path(path, name), parameter

    def get_parameters(self, expand: bool = True) -> Iterator[Parameter]:
        """Each parameter once; without `expand`, only the cell's own."""
        return (parameter for _, parameter in self.parameters_and_names(expand=expand))

    def trainable_params(self, recurse: bool = True) -> list[Parameter]:
        """The parameters that have `requires_grad`."""
        return [parameter for parameter in self.get_parameters(recurse) if parameter.requires_grad]

    def untrainable_params(self, recurse: bool = True) -> list[Parameter]:
        """The parameters that lack `requires_grad`."""
        return [parameter for parameter in self.get_parameters(recurse) if not parameter.requires_grad]

    def parameters_dict(self, recurse: bool = True) -> OrderedDict[str, Parameter]:
        """The parameters by name."""
        return OrderedDict((parameter.name, parameter) for parameter in self.get_parameters(recurse))

    def update_parameters_name(self, prefix: str = "", recurse: bool = True) -> None:
        """Rename each parameter: the prefix, then its path from this cell."""
        for path, parameter in self.parameters_and_names(expand=recurse):
            parameter.name = prefix + path

    def check_names(self) -> None:
        """Raise if two parameters have one name."""
        names = set()
        for path, parameter in self.parameters_and_names():
            if parameter.name in names:
                raise ValueError(f"the parameter at {path} is the second to be named {parameter.name!r}")
            names.add(parameter.name)


def _path(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


def _mark_as_constants(value: Any) -> None:
    """Tensors that a cell holds are cast on use, like its weights."""
    if isinstance(value, (Tensor, tuple, list)):
        for tensor in tensors_in(value):
            tensor.stored = True
