"""The cells that stood for compiled code."""

from typing import Any

from ...core.checks import describe
from ...core.tensor import Tensor, wrap
from ...core.weights.parameter import Parameter
from ..cell import Cell

__all__ = ["GraphCell", "GraphKernel"]


class GraphCell(Cell):
    """Runs what `load` read from a MindIR file. Its parameters are the file's weights, or those of `params_init`."""

    def __init__(self, graph: Any, params_init: dict[str, Tensor] | None = None) -> None:
        from ...formats.mindir import Program

        super().__init__()
        if not isinstance(graph, Program):
            raise TypeError(f"For 'GraphCell', 'graph' must be what mindspore.load gives, but got {describe(graph)}")
        given = {} if params_init is None else params_init
        if not isinstance(given, dict) or not all(
            isinstance(k, str) and isinstance(v, Tensor) for k, v in given.items()
        ):
            raise TypeError(f"For 'GraphCell', 'params_init' must map names to tensors, but got {describe(given)}")
        self.graph = graph
        for name, array in graph.weights.items():
            value = given.get(name, wrap(array))
            if (value.shape, value.array.dtype) != (array.shape, array.dtype):
                raise ValueError(f"For 'GraphCell', {name} is {describe(wrap(array))}, but got {describe(value)}")
            self._params[name] = Parameter(value, name)

    def construct(self, *inputs: Any) -> Any:
        return self.graph.run(inputs, self._params)


class GraphKernel(Cell):
    """A cell whose operators were fused into one kernel, by the passes `pips`. Neither changes a number."""

    def __init__(self, auto_prefix: bool = True, flags: dict[str, Any] | None = None, pips: Any = None) -> None:
        super().__init__(auto_prefix, flags)
