"""Cell: a function with parameters."""

from __future__ import annotations

import functools
from typing import Any

from ..core.checks import renamed
from ..core.editors import shows_inputs
from ..core.settings import context
from ..core.state import changed, quietly, state
from ..core.tape.gradients import with_gradient
from ..core.tensor import dtype as mstype
from ..core.tensor import map_tensors, tensors_in
from ..core.weights.parameter import Parameter
from ..graph import source
from ..graph.executor import GraphExecutor
from ..graph.following import in_dialect
from ..graph.memory import fields_of
from ..graph.reuse import remember
from ..graph.scope import graphs_of, run_graph
from ..ops.functional.language import mixed_precision_cast
from .hooks import Hook, HookHandle, Hooks
from .ranks import AmongRanks
from .tree import SetByInit

__all__ = ["Cell"]


class Cell(AmongRanks):
    """A subclass makes its layers and parameters in `__init__`, and computes in `construct`.

    It may define `bprop(self, *inputs, out, dout)`, to give the gradients of its inputs by a rule of its own.
    Private names here start with two underscores, since legacy subclasses have a `_forward` or `_hooks` of their own.
    """

    training = requires_grad = bprop_debug = False
    _phase = "train"  # unlike `training`, it starts so, and `set_train` does not pass it down; models read it
    updates_weights = False  # true of optimizers
    __precision: mstype.DType | None = None
    __hooks: Hooks | None = None
    __flags: dict[str, Any] = SetByInit()  # type: ignore[assignment]

    _is_in_a_graph = False  # it is a graph's twin of a cell, or was made by one

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if not cls.__module__.startswith("msops."):
            source.keep_imported(*vars(cls).values())

    def __init__(self, auto_prefix: bool = True, flags: dict[str, Any] | None = None) -> None:
        super().__init__(auto_prefix)
        source.keep_imported()
        if state.graph:
            self._is_in_a_graph = True
        self.__flags = {}
        self.add_flags(**flags or {})

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        """The computation, which a subclass defines. Call the cell, and not this method."""
        raise NotImplementedError(f"{self.cls_name} cannot be called, since it does not define `construct`")

    @shows_inputs
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if context.parallel.given:
            self._join_ranks()
        graph = state.graph
        if graph is None and context.in_graph_mode():  # the outermost call in graph mode
            return Cell.compile_and_run(self, *args, **kwargs)
        if graph and not self._is_in_a_graph:
            self = graph.memory.of(self)
        if not state.running:  # the outermost call in PyNative mode
            return quietly(Cell.__call__, self, *args, **kwargs)
        gradient_may_follow = self.requires_grad or (graph and graph.takes_gradients)
        if gradient_may_follow and not self.__is_a_train_step:
            return remember(self, self.__forward, args, kwargs)
        return self.__forward(*args, **kwargs)

    @functools.cached_property
    def __is_a_train_step(self) -> bool:
        """Nobody differentiates a step, and recording one would keep its whole backward pass."""
        return any(cell.updates_weights for _, cell in self.cells_and_names())

    def __forward(self, *args: Any, **kwargs: Any) -> Any:
        """`construct`, inside whichever of these the cell has: hooks, the casts of `to_float`, and a `bprop`."""
        if self.__hooks and state.graph is None:
            return self.__hooks.around(
                lambda *inputs: self.__in_precision(inputs, kwargs), args, hasattr(self, "bprop")
            )
        return self.__in_precision(args, kwargs)

    def __in_precision(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.__precision is None and state.precision is None:
            return self.__construct(args, kwargs)
        if self.__precision:
            args, kwargs = mixed_precision_cast(self.__precision, (args, kwargs))
        with changed(precision=self.__precision):
            output = self.__construct(args, kwargs)
        precision = self.__precision
        if precision and state.graph and any(x.stored for x in tensors_in(output)):  # returning is a use too
            return map_tensors(lambda x: mixed_precision_cast(precision, x) if x.stored else x, output)
        return output

    def __construct(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        construct = in_dialect(self.construct)
        if state.tape is None or not hasattr(self, "bprop"):
            return construct(*args, **kwargs)
        with changed(tape=None):
            output = construct(*args, **kwargs)
        bprop, inputs = in_dialect(self.bprop), (*args, *kwargs.values())
        return with_gradient(output, inputs, bprop, f"{self.cls_name}.bprop", self.trainable_params())

    @property
    def cls_name(self) -> str:
        """The name of the cell's class."""
        return type(self).__name__

    def set_train(self, mode: bool = True) -> Any:
        """Switch this cell and all below it to training, or to inference. Dropout and batch norm act on that."""
        self._phase = "train" if mode else "predict"
        return self.add_flags_recursive(training=mode)

    @property
    def phase(self) -> str:
        """Each phase is compiled for itself, with the flags and attributes of its first call."""
        return self._phase

    @phase.setter
    def phase(self, name: str) -> None:
        self._phase = name

    def set_grad(self, requires_grad: bool = True, *, mode: bool | None = None) -> Any:
        """Record each call, so that a gradient at the same arguments need not run it again."""
        self.requires_grad = requires_grad if mode is None else mode
        return self

    def to_float(self, dst_type: mstype.DType) -> Any:
        """Compute in this type from here down: float inputs, weights and constants are cast on use."""
        if dst_type not in (mstype.float16, mstype.float32):
            raise ValueError(f"to_float takes mindspore.float16 or mindspore.float32, but got {dst_type!r}")
        self._set_mixed_precision_type_recursive(dst_type)
        return self

    def add_flags(self, **flags: Any) -> Any:
        """Each flag becomes an attribute. `fp16` and `fp32` choose the precision, and `fp32` wins."""
        self.__flags.update(flags)
        vars(self).update(flags)
        precisions = {"fp32": mstype.float32, "fp16": mstype.float16}
        self.__precision = next((dtype for flag, dtype in precisions.items() if self.__flags.get(flag)), None)
        return self

    def add_flags_recursive(self, **flags: Any) -> Any:
        """`add_flags` on this cell and all below it."""
        self.add_flags(**flags)
        for cell in self.cells():
            cell.add_flags_recursive(**flags)
        return self

    def get_flags(self) -> dict[str, Any]:
        """The flags that `add_flags` has set."""
        return self.__flags

    def register_forward_pre_hook(self, hook_fn: Hook) -> HookHandle:
        """`hook_fn(cell_id, inputs)` may return new inputs."""
        self.__hooks = self.__hooks or Hooks(self)
        return self.__hooks.add(self.__hooks.before, hook_fn)

    def register_forward_hook(self, hook_fn: Hook) -> HookHandle:
        """`hook_fn(cell_id, inputs, output)` may return a new output."""
        self.__hooks = self.__hooks or Hooks(self)
        return self.__hooks.add(self.__hooks.after, hook_fn)

    @renamed(fn="hook_fn")
    def register_backward_hook(self, hook_fn: Hook) -> HookHandle:
        """`hook_fn(cell_id, gradients of the outputs, gradients of the inputs)` may return new ones for the inputs."""
        self.__hooks = self.__hooks or Hooks(self)
        return self.__hooks.add(self.__hooks.backward, hook_fn)

    def compile(self, *inputs: Any) -> None:
        """Raise what a call would, and change nothing."""
        GraphExecutor().compile(self, *inputs)

    def compile_and_run(self, *inputs: Any, **named: Any) -> Any:
        """Run the graph for this phase and these inputs' shapes and dtypes, which the first such call compiles."""
        if context.get_context("precompile_only") and not state.compiling:
            return self.compile(*inputs, *named.values())
        if self._dynamic_shape_inputs:
            self._check_compile_dynamic_shape(*inputs, *named.values())
        return run_graph(self, self.__as_root, inputs, named, graphs_of(self), self._phase)

    def __as_root(self, *args: Any, **kwargs: Any) -> Any:
        return state.graph.memory.of(self).__forward(*args, **kwargs)

    def cast_inputs(self, inputs: Any, dst_type: mstype.DType) -> tuple[Any, ...]:
        """The inputs, with their float tensors in this dtype."""
        return mixed_precision_cast(dst_type, tuple(inputs))

    def init_parameters_data(self, auto_parallel_mode: bool = False) -> dict[Parameter, Parameter]:
        """Parameters have their values from the start, so each stands for itself."""
        return {parameter: parameter for parameter in self.get_parameters()}

    def extend_repr(self) -> str:
        """What a subclass wants to show about itself when it is printed."""
        return ""

    def __repr__(self) -> str:
        lines = [self.extend_repr(), *(f"({name}): {cell!r}" for name, cell in self._cells.items())]
        inside = "\n".join(["", *filter(None, lines), ""]).replace("\n", "\n  ") if self._cells else lines[0]
        return f"{self.cls_name}<{inside}>"

    def __getstate__(self) -> dict[str, Any]:
        return fields_of(self)
