"""Operators that steered a graph or watched it. Code runs in the order of the program here, so they are plain."""

import importlib
import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....core import registry
from ....core.checks import describe
from ....core.operands import Array, Bools
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.settings import context, differences
from ....core.state import state
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ...composite.maps import partial


class Statement(Primitive, family=True):
    """Takes any Python values, and may hand them on. So it has a `run` on those, and no kernel."""

    widens = follows_precision = False
    run: Any

    def _bind(self, inputs: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        return inspect.signature(self.run).bind(*inputs, **named).args

    def _apply(self, inputs: tuple[Any, ...]) -> Any:
        return self.run(*inputs)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.array(draw.shape())
        return Call(x, x)


@attributes
class ControlDepend(Statement, functions=["control_depend"]):
    """True. It made `dst` wait for `src`, which have both run by the time of the call."""

    depend_mode: int = 0

    def run(self, src: Any, dst: Any) -> bool:
        return True


class Depend(Statement, functions=["depend"]):
    """`value` itself. It ordered effects in a graph; here they happen in the order of the program."""

    def run(self, value: Any, expr: Any) -> Any:
        return value


class Load(Statement, aliases=["UpdateState"]):
    """The first input, a parameter as the value that it has now. The others only ordered effects."""

    def run(self, value: Any, *effects: Any) -> Any:
        return value.snapshot() if isinstance(value, Tensor) else value


class VirtualDataset(Statement, aliases=["_VirtualDataset"]):
    """Its inputs. It showed the compiler where a batch enters a sharded graph."""

    def run(self, *inputs: Any) -> Any:
        return inputs[0] if len(inputs) == 1 else inputs


class Partial(Statement):
    """A function with its first arguments given."""

    def run(self, func: Any, *args: Any) -> Any:
        return partial(func, *args)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(max, draw.integer(0, 9))


class GeSwitch(Statement, functions=["geswitch"]):
    """`(data, None)` if the predicate is false, and `(None, data)` if it is true."""

    def run(self, data: Any, pred: Any) -> tuple[Any, Any]:
        return (None, data) if pred else (data, None)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape()), draw.boolean())


class Merge(Statement, functions=["merge"]):
    """The first of its inputs that GeSwitch has not left out, and its position."""

    def run(self, inputs: Sequence[Any]) -> tuple[Any, Tensor]:
        for position, value in enumerate(inputs):
            if value is not None:
                return value, Tensor([position], mstype.int32)
        raise ValueError("For 'Merge', no branch has a value")

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call([None] * draw.integer(0, 2) + [draw.array(draw.shape())])


class Print(Statement, aliases=["Debug"], functions=["print_"]):
    """Prints each input on a line of its own. On Ascend, a `print_file_path` takes them instead."""

    def run(self, *inputs: Any) -> None:
        if state.compiling:
            return
        if differences.PRINT_CAN_GO_TO_A_FILE and (path := context.get_context("print_file_path")):
            importlib.import_module(registry.print_files).append(path, inputs)
            return
        for value in inputs:
            print(repr(value.snapshot()) if isinstance(value, Tensor) else value)


@attributes
class Assert(Primitive):
    """Raises, showing the first `summarize` elements of each tensor of `data`, unless the condition holds."""

    blocks_gradient = True

    summarize: int = 3

    def kernel(self, condition: Bools, data: Any) -> Array:
        if not condition.all():
            raise RuntimeError(f"the assertion failed, with {[np.ravel(x)[: self.summarize].tolist() for x in data]}")
        return np.ones(1, np.int32)

    def _apply(self, inputs: tuple[Any, ...]) -> Any:
        return super()._apply((*map(Tensor, inputs[:1]), *inputs[1:]))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(True, [draw.array(draw.shape())])


#: What the summary operators have seen since a SummaryRecord last took it: the latest for each kind and tag.
pending_summaries: dict[tuple[str, str], Tensor] = {}


class Summary(Statement, family=True):
    def run(self, name: str, value: Tensor) -> bool:
        if not isinstance(name, str) or not isinstance(value, Tensor):
            raise TypeError(
                f"For '{self.name}', the inputs must be a tag and a tensor, but got {describe((name, value))}"
            )
        if not name or not self.accepts(value.shape):
            raise ValueError(f"For '{self.name}', the tag {name!r} is empty, or the shape {value.shape} does not suit")
        if not state.compiling:
            pending_summaries[self.name.removesuffix("Summary").lower(), name] = Tensor(value)
        return True

    def accepts(self, shape: tuple[int, ...]) -> bool:
        return True

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call("tag", draw.floats((1,) if cls is ScalarSummary else (1, 1, 2, 2)))


class ScalarSummary(Summary):
    """Notes one number for the next summary."""

    def accepts(self, shape: tuple[int, ...]) -> bool:
        return shape in ((), (1,))


class ImageSummary(Summary):
    """Notes a batch of NCHW images for the next summary."""

    def accepts(self, shape: tuple[int, ...]) -> bool:
        return len(shape) == 4


class TensorSummary(Summary):
    """Notes a tensor for the next summary."""


class HistogramSummary(Summary):
    """Notes the distribution of a tensor's values for the next summary."""
