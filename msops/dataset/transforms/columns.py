"""Transforms for a column of any kind."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from types import EllipsisType
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, NonNegativeInt, PositiveInt, Probability, checked, requirement
from ...core.tensor import dtype as mstype
from ...core.tensor.half import converted
from ..rows import from_user, is_text, padded
from ..schema import numpy_type
from .base import TensorOperation

__all__ = ["Concatenate", "Duplicate", "Fill", "Mask", "OneHot", "PadEnd", "Relational", "Slice", "TypeCast", "Unique"]

Scalar = str | bytes | float | bool
Vector = Annotated[np.ndarray, Must("1-D", lambda array: array.ndim == 1)]


def _scalar(value: Scalar) -> np.ndarray:
    return np.array(value.decode() if isinstance(value, bytes) else value)


def _like(column: np.ndarray, value: np.ndarray) -> np.ndarray:
    """The value in the column's type."""
    if is_text(column) != is_text(value):
        raise RuntimeError(f"{value.tolist()!r} does not go with {column.dtype}: both must be strings, or both numbers")
    return value if is_text(value) else value.astype(column.dtype)


class TypeCast(TensorOperation):
    """Converts to a MindSpore or NumPy type."""

    def __init__(self, data_type: Any) -> None:
        is_numpy = isinstance(data_type, (np.dtype, type))
        self.data_type = np.dtype(data_type) if is_numpy else numpy_type(data_type)

    def apply(self, column: np.ndarray) -> np.ndarray:
        if is_text(column) and self.data_type.kind != "U":
            raise RuntimeError("TypeCast does not parse strings; use text.ToNumber")
        return converted(column, self.data_type)


class OneHot(TensorOperation):
    """A row of `num_classes` for each label: 1 − smoothing_rate at the label, plus smoothing_rate / num_classes."""

    @checked
    def __init__(self, num_classes: PositiveInt, smoothing_rate: Probability = 0.0) -> None:
        self.num_classes, self.smoothing_rate = num_classes, smoothing_rate

    def encode(self, labels: np.ndarray) -> np.ndarray:
        if labels.dtype.kind not in "iu":
            raise RuntimeError(f"one-hot labels must be integers, but got {labels.dtype}")
        if (wrong := labels[(labels < 0) | (labels >= self.num_classes)]).size:
            raise RuntimeError(f"labels must be from 0 to {self.num_classes - 1}, but got {wrong[0]}")
        return (labels[..., None] == np.arange(self.num_classes)).astype(labels.dtype)

    def smooth(self, hot: np.ndarray) -> np.ndarray:
        return (1.0 - self.smoothing_rate) * hot + self.smoothing_rate / self.num_classes

    def apply(self, labels: np.ndarray) -> np.ndarray:
        if labels.squeeze().ndim > 1:
            raise RuntimeError(f"OneHot takes a label or a vector of them, but got the shape {labels.shape}")
        hot = self.encode(labels).squeeze()
        return self.smooth(hot) if self.smoothing_rate else hot


class Fill(TensorOperation):
    """Replaces every element."""

    @checked
    def __init__(self, fill_value: Scalar) -> None:
        self.fill_value = _scalar(fill_value)

    def apply(self, column: np.ndarray) -> np.ndarray:
        return np.full(column.shape, _like(column, self.fill_value))


class Slice(TensorOperation):
    """Selects along each axis in turn, by an int, a list of ints, a slice, or None for all. No axis is dropped."""

    def __init__(self, *slices: Any) -> None:
        allowed = requirement(int | list[int] | slice | EllipsisType | bool | None)
        self.slices = [allowed.enforce("slices", choice) for choice in slices]

    def apply(self, column: np.ndarray) -> np.ndarray:
        if len(self.slices) > column.ndim or column.ndim == 0:
            raise RuntimeError(f"cannot slice {len(self.slices)} axes of an array of shape {column.shape}")
        for axis, choice in enumerate(self.slices):
            if choice is None or choice is ... or choice is True:
                continue
            length = column.shape[axis]
            indices = np.arange(length)[choice] if isinstance(choice, slice) else np.array(choice, int, ndmin=1)
            if ((indices < -length) | (indices >= length)).any():
                raise RuntimeError(f"the index {choice} is outside axis {axis}, whose length is {length}")
            column = column.take(indices, axis)
        return column


class Relational(enum.IntEnum):
    """The comparisons of `Mask`."""

    EQ, NE, GT, GE, LT, LE = range(6)


class Mask(TensorOperation):
    """`column <operator> constant`, as `dtype`."""

    @checked
    def __init__(self, operator: Relational, constant: Scalar, dtype: mstype.Type = mstype.bool_) -> None:
        self.operator, self.constant, self.dtype = operator, _scalar(constant), numpy_type(dtype)

    def apply(self, column: np.ndarray) -> np.ndarray:
        if self.dtype.kind == "U":
            raise RuntimeError("a mask must have a numeric 'dtype'")
        compare = getattr(column, f"__{self.operator.name.lower()}__")
        return np.asarray(compare(_like(column, self.constant)), self.dtype)


class PadEnd(TensorOperation):
    """Pads or cuts the end of each axis to `pad_shape`, in which None keeps a length."""

    @checked
    def __init__(self, pad_shape: Sequence[NonNegativeInt | None], pad_value: Scalar | None = None) -> None:
        self.pad_shape, self.pad_value = pad_shape, None if pad_value is None else _scalar(pad_value)

    def apply(self, column: np.ndarray) -> np.ndarray:
        return padded(column, self.pad_shape, self.pad_value)


class Concatenate(TensorOperation):
    """Joins `prepend`, the columns and `append`, all 1-D and of one type."""

    @checked
    def __init__(
        self,
        axis: Annotated[int, Must("0 or -1", lambda axis: axis in (0, -1))] = 0,
        prepend: Vector | None = None,
        append: Vector | None = None,
    ) -> None:
        self.axis = axis
        self.prepend, self.append = (None if end is None else from_user(end) for end in (prepend, append))

    def apply(self, *columns: np.ndarray) -> np.ndarray:
        parts = [part for part in (self.prepend, *columns, self.append) if part is not None]
        if any(part.ndim != 1 for part in parts) or len({is_text(part) or part.dtype.name for part in parts}) > 1:
            found = ", ".join(f"{part.dtype}{list(part.shape)}" for part in parts)
            raise RuntimeError(f"Concatenate needs 1-D arrays of one type, but got {found}")
        return np.concatenate(parts)


class Duplicate(TensorOperation):
    """The column, twice."""

    def apply(self, column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return column, column.copy()


class Unique(TensorOperation):
    """The distinct values in order of appearance, each element's place among them, and their counts."""

    def apply(self, column: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        values, firsts, places, counts = np.unique(column.ravel(), True, True, True)
        order = np.argsort(firsts)
        return (
            values[order],
            np.argsort(order)[places].astype(np.int32),
            counts[order].astype(np.int32),
        )
