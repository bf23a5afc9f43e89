"""Gradients that concern one part of a tensor.

If each `x[t]` in a loop gave a gradient as large as x, the loop would take quadratic time. So such a rule only says
what changes, and the tape applies that to the sum so far: in place, unless something else can see that sum.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from ..registry import op
from ..tensor import Tensor
from ..tensor.node import Node


class Part:
    """Zeros of `shape`, but for `values` at `index`, which names no place twice."""

    def __init__(self, values: Tensor, index: Any, shape: tuple[int, ...]) -> None:
        self.values, self.index, self.shape = values, index, shape

    def to_dense(self) -> Tensor:
        return op.getitem_grad(self.values, self.index, self.shape)

    def add_to(self, gradients: dict[Node, Any], node: Node) -> None:
        if not _is_like(gradients.get(node), node):
            _add(gradients, node, self.to_dense())
            return
        total = gradients.pop(node).snapshot()  # another node may have the same tensor as its gradient
        gradients[node] = op.setitem.reusing(total, self.index, op.getitem(total, self.index) + self.values)


class AllBut(Part):
    """`values`, but for zeros at `index`."""

    def __init__(self, values: Tensor, index: Any) -> None:
        super().__init__(values.snapshot(), index, values.shape)

    def to_dense(self) -> Tensor:
        return op.setitem(self.values, self.index, Tensor(0, self.values.dtype))

    def add_to(self, gradients: dict[Node, Any], node: Node) -> None:
        _add(gradients, node, op.setitem.reusing(self.values, self.index, Tensor(0, self.values.dtype)))


class Scattered(Part):
    """`values` at places that a tensor names. Finding the distinct ones pays only if there is a sum to add to."""

    def __init__(
        self, values: Tensor, shape: tuple[int, ...], whole: Callable[[], Tensor], part: Callable[[], Part]
    ) -> None:
        super().__init__(values, None, shape)
        self.to_dense, self._part = whole, part  # type: ignore[method-assign]

    def add_to(self, gradients: dict[Node, Any], node: Node) -> None:
        if node in gradients:
            self._part().add_to(gradients, node)
        else:
            gradients[node] = self.to_dense()


class Misshapen(Part):
    """What a user's `bprop` gave for an input of another shape. It may be a result, as in MindSpore, but no more."""

    def __init__(self, values: Tensor, problem: str) -> None:
        super().__init__(values, ..., values.shape)
        self.problem = problem

    def to_dense(self, *_: Any) -> NoReturn:
        raise ValueError(self.problem)

    __add__ = to_dense

    def add_to(self, gradients: dict[Node, Any], node: Node) -> None:
        if gradients.setdefault(node, self) is not self:
            self.to_dense()


def _is_like(total: Any, node: Node) -> bool:
    """There may be no sum yet, or a sparse one, or whatever a user's `bprop` gave."""
    return isinstance(total, Tensor) and (total.array.shape, total.array.dtype) == (node.shape, node.dtype)


def _add(gradients: dict[Node, Any], node: Node, gradient: Tensor) -> None:
    gradients[node] = gradients[node] + gradient if node in gradients else gradient
