"""RowTensor: a gradient that is zero outside a few rows."""

from __future__ import annotations

from collections.abc import Sequence

from ..registry import op
from ..tensor import Tensor


class RowTensor:
    """Row `indices[i]` of a tensor of `dense_shape` holds `values[i]`. The rows of a repeated index add up."""

    def __init__(
        self,
        indices: Tensor,
        values: Tensor,
        dense_shape: Sequence[int] | None = None,
        *,
        shape: Sequence[int] | None = None,
    ) -> None:
        self.indices, self.values = indices, values
        self.dense_shape = self.shape = tuple(dense_shape or shape or ())
        if not isinstance(indices, Tensor) or not isinstance(values, Tensor) or indices.array.dtype.kind not in "iu":
            raise TypeError("For 'RowTensor', 'indices' must be an integer tensor, and 'values' a tensor")
        if not self.shape or indices.ndim != 1 or values.shape != (len(indices), *self.shape[1:]):
            raise ValueError(
                f"For 'RowTensor', 'values' must have a row of shape {self.shape[1:]} for each of a vector of "
                f"'indices', but their shapes are {values.shape} and {indices.shape}"
            )
        self.dtype = values.dtype

    def to_dense(self) -> Tensor:
        """The whole tensor. Rows with one index add up."""
        return op.unsorted_segment_sum(self.values, self.indices, self.dense_shape[0])

    def __add__(self, other: RowTensor | Tensor) -> RowTensor | Tensor:
        """The sum, which stays sparse if both terms are."""
        if not isinstance(other, RowTensor):
            return self.to_dense() + other
        return _Sum(self, other)

    __radd__ = __add__

    def __repr__(self) -> str:
        return f"RowTensor(indices={self.indices!r}, values={self.values!r}, dense_shape={self.dense_shape})"


class _Sum(RowTensor):
    """Its terms are joined only when it is read, so that adding many in turn copies each once."""

    def __init__(self, first: RowTensor, second: RowTensor) -> None:
        self._terms = [first, second]
        self.dense_shape, self.shape, self.dtype = first.dense_shape, first.shape, first.dtype

    def __getattr__(self, name: str) -> Tensor:
        if name not in ("indices", "values"):
            raise AttributeError(f"'RowTensor' object has no attribute {name!r}")
        waiting, terms = self._terms[::-1], []
        while waiting:
            term = waiting.pop()
            waiting += reversed(inner := getattr(term, "_terms", []))
            terms += [] if inner else [term]
        join = op.Concat()
        self.indices = join([op.cast(term.indices, terms[0].indices.dtype) for term in terms])
        self.values, self._terms = join([term.values for term in terms]), []
        return getattr(self, name)
