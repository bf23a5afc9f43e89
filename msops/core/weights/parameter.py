"""Parameter: a tensor with a name, whose value training replaces."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..checks import describe
from ..settings import differences
from ..state import state
from ..tensor import Tensor
from ..tensor import dtype as mstype
from ..tensor.node import Node
from ..tensor.promotion import promote
from .deferred import Deferred
from .initializer import initializer, names_an_initializer

UNNAMED = "Parameter"


class Parameter(Deferred):
    """A weight or other state of a network. Its name is its key in a checkpoint."""

    stored = True
    # Read by wrappers and optimizers, to lay a model out over devices and servers.
    is_param_ps = init_in_server = cache_enable = unique = sliced = is_in_parallel = is_in_shard = False
    requires_aggr, parallel_optimizer_comm_recompute = True, False
    is_init: Any = False
    comm_fusion = 0
    cache_shape = init_mode = inited_param = key = None

    def __init__(
        self,
        default_input: Any,
        name: str | None = None,
        requires_grad: bool = True,
        layerwise_parallel: bool = False,
        parallel_optimizer: bool = True,
    ) -> None:
        if isinstance(default_input, bool):
            raise ValueError("For 'Parameter', 'default_input' cannot be a bool; wrap it in Tensor(...)")
        if not isinstance(layerwise_parallel, bool):
            raise TypeError(
                f"For 'Parameter', 'layerwise_parallel' must be a bool, but got {describe(layerwise_parallel)}"
            )
        scalar_types: dict[type, mstype.DType] = {int: mstype.int32, float: mstype.float32}
        if not self.adopt(default_input):
            super().__init__(default_input, scalar_types.get(type(default_input)))
        self.name, self.requires_grad = name, requires_grad  # type: ignore[assignment]
        self.layerwise_parallel, self.parallel_optimizer = layerwise_parallel, parallel_optimizer

    @property
    def name(self) -> str:
        """The key in a checkpoint. A cell puts its own path in front."""
        return self._name

    @name.setter
    def name(self, name: str | None) -> None:
        if not isinstance(name, (str, type(None))):
            raise ValueError(f"a Parameter's name must be a string, but got {describe(name)}")
        self._name: str = (name or "").strip() or UNNAMED

    @property
    def requires_grad(self) -> bool:
        """Whether `trainable_params` lists it. A gradient that is asked for is computed either way."""
        return self._requires_grad

    @requires_grad.setter
    def requires_grad(self, value: bool) -> None:
        if not isinstance(value, bool):
            raise TypeError(f"'requires_grad' must be a bool, but got {describe(value)}")
        self._requires_grad: bool = value

    @property
    def data(self) -> Parameter:
        """The parameter itself, which is a tensor."""
        return self

    def value(self) -> Tensor:
        """The present value, as a plain tensor that later updates leave alone."""
        return self.snapshot()

    def set_data(self, data: Tensor | float, slice_shape: bool = False) -> Parameter:
        """Replace the value. The dtype stays, and so does the shape unless `slice_shape` is set."""
        if not isinstance(data, (Tensor, int, float)):
            raise TypeError(f"{self.name} can be set to a Tensor or a number, but got {describe(data)}")
        if isinstance(data, Deferred) and (data.shape, data.dtype) == (self.shape, self.dtype) and self.adopt(data):
            return self
        ours = self._layout.dtype
        if isinstance(data, Tensor):
            array, common = data.frozen(), promote([ours, data.array.dtype])
        else:
            array, common = np.full(self.shape if self.size == 1 else (), data), promote([ours], [type(data)])
        if array.shape != self.shape and not slice_shape:
            raise ValueError(f"{self.name} has shape {self.shape}, but the new value has {array.shape}")
        if common != ours:
            raise TypeError(f"{self.name} is {self.dtype}, and cannot hold {describe(data)}; cast the value")
        self.rebind(array.astype(ours, copy=False))
        return self

    set_parameter_data = _update_tensor_data = set_data

    @property
    def default_input(self) -> Any:
        """The value, up to 0.7. Scripts for 1.x still assign to it, which left the weight as it was."""
        return vars(self).get("_default_input", self)

    @default_input.setter
    def default_input(self, value: Any) -> None:
        sets = differences.DEFAULT_INPUT_SETS_THE_WEIGHT
        if sets.may_have_held():  # the name is then the only evidence of the release
            sets.warn("assigning to `default_input` sets the weight, as up to 0.7. Under --release 1.10 it does not.")
        if sets or sets.may_have_held():
            self.set_data(value)
        else:
            self._default_input = value

    def rebind(self, array: np.ndarray, node: Node | None = None) -> None:
        """A parameter is one leaf of the tape whatever it holds, so no gradient passes through an assignment."""
        same_layout = (array.shape, array.dtype) == (self._layout.shape, self._layout.dtype)
        super().rebind(array, self.node if same_layout and not self.recipe else None)

    def snapshot(self) -> Tensor:
        """The present value, still linked to the tape, and out of reach of later assignments."""
        copy = super().snapshot()
        if state.transcript:
            state.transcript.note_snapshot(self, copy)
        return copy

    @property
    def _layout(self) -> np.ndarray:
        """An array of the right shape and dtype, for which no value is drawn."""
        return (self.recipe.outline if self.recipe else self).array

    def clone(self, *args: Any, prefix: str | None = None, init: Any = "same") -> Parameter:
        """A new parameter like this one. Up to 1.0 the arguments were `(prefix, init)`, and later `(init)`."""
        if len(args) == 2:
            prefix, init = args
        elif args:
            is_prefix = isinstance(args[0], str) and args[0] != "same" and not names_an_initializer(args[0])
            prefix, init = (args[0], init) if is_prefix else (prefix, args[0])
        twin = copy.copy(self)
        if prefix:
            twin.name = f"{prefix}.{self.name}"
        if not (isinstance(init, str) and init == "same"):
            Parameter.set_data(twin, initializer(init, self.shape, self.dtype))  # scripts assign to `set_data`
        return twin

    def init_data(self, layout: Any = None, set_sliced: bool = False) -> Parameter:  # type: ignore[override]
        """The parameter itself, with its values made."""
        if layout:
            raise NotImplementedError("msops keeps every parameter whole, so it takes no layout")
        return self

    def set_param_ps(self, init_in_server: bool = False) -> None:
        """Where a weight is kept changes no number, so it stays here."""

    def add_pipeline_stage(self, stage: int) -> None:
        """One process runs every stage."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Parameter:
        """As in MindSpore 1.x, the copy of a frozen parameter is trainable."""
        return Parameter(self, self.name)

    def __repr__(self) -> str:
        return (
            f"Parameter (name={self.name}, shape={self.shape}, dtype={self.dtype}, requires_grad={self.requires_grad})"
        )

    __str__ = __repr__


class ParameterTuple(tuple[Parameter, ...]):
    """A tuple that a cell counts among its parameters."""

    def __new__(cls, iterable: Iterable[Parameter]) -> ParameterTuple:
        items = tuple(iterable)
        for item in items:
            if not isinstance(item, Parameter):
                raise TypeError(f"a ParameterTuple holds Parameters, but got {describe(item)}")
        return super().__new__(cls, items)

    def clone(self, prefix: str, init: Any = "same") -> ParameterTuple:
        """A clone of each parameter, with the prefix before its name and its values from `init`."""
        if not isinstance(prefix, str) or not prefix:
            raise ValueError(f"'prefix' must be a name, but got {describe(prefix)}")
        return ParameterTuple(item.clone(prefix, init) for item in self)
