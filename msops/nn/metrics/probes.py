"""Metrics that look into a network, not at its errors. Only the last update counts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ...core.checks import PositiveInt, checked, requirement
from ...core.tensor import Tensor
from ..cell import Cell
from .base import OnArrays

__all__ = ["CosineSimilarity", "OcclusionSensitivity"]


class CosineSimilarity(OnArrays):
    """The similarity of each row to each other, or each row's sum or mean of those."""

    _takes = ("rows",)
    _is_cumulative = False

    @checked
    def __init__(
        self,
        similarity: Literal["cosine", "dot"] = "cosine",
        reduction: Literal["none", "sum", "mean"] = "none",
        zero_diagonal: bool = True,
    ) -> None:
        super().__init__()
        self.similarity, self.reduction, self.zero_diagonal = similarity, reduction, zero_diagonal

    def _measure(self, rows: np.ndarray) -> np.ndarray:
        if rows.ndim != 2:
            raise ValueError(f"CosineSimilarity takes a matrix, but got the shape {rows.shape}")
        if self.similarity == "cosine":
            rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        table = rows @ rows.T
        if self.zero_diagonal:
            np.fill_diagonal(table, 0)
        return table if self.reduction == "none" else getattr(table, self.reduction)(axis=1)

    def _result(self) -> np.ndarray:
        return self._batches[-1]


class OcclusionSensitivity(OnArrays):
    """For each point of one input, how much the label's score falls when `pad_val` covers the `margin` around it.

    `b_box` limits the points: a first and a last index for each axis, of which a negative one means no limit.
    """

    _takes = ("network", "input", "label")
    _is_cumulative = False

    @checked
    def __init__(
        self,
        pad_val: float = 0.0,
        margin: int | Sequence[int] = 2,
        n_batch: PositiveInt = 128,
        b_box: list[int] | None = None,
    ) -> None:
        super().__init__()
        self.pad_val, self.margin, self.n_batch, self.b_box = pad_val, margin, n_batch, b_box

    def _converted(self, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        return requirement(Cell).enforce("network", inputs[0]), *super()._converted(inputs[1:])

    def _measure(self, network: Cell, image: np.ndarray, label: np.ndarray) -> np.ndarray:
        if image.shape[:1] != (1,) or label.size != 1:
            raise RuntimeError(
                f"give a batch of one input and one label, not the shapes {image.shape} and {label.shape}"
            )

        def score(batch: np.ndarray) -> np.ndarray:
            return network(Tensor(batch)).asnumpy()[:, int(label.item())]

        first, last = self._box(np.array(image.shape[1:]))
        points = first + np.array(list(np.ndindex(*(last - first + 1))))
        batches = np.split(points, range(self.n_batch, len(points), self.n_batch))
        scores = np.concatenate([score(self._covered(image, batch)) for batch in batches])
        return np.squeeze(score(image).item() - scores.reshape(last - first + 1))

    def _box(self, shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        box = np.full(2 * len(shape), -1) if self.b_box is None else np.array(self.b_box)
        if len(box) == 2 * len(shape):
            first, last = np.maximum(box[::2], 0), np.where(box[1::2] < 0, shape - 1, box[1::2])
            if np.all((first <= last) & (last < shape)):
                return first, last
        raise ValueError(f"'b_box' needs a first and a last index for each axis of {shape}, but got {self.b_box}")

    def _covered(self, image: np.ndarray, points: np.ndarray) -> np.ndarray:
        copies = np.repeat(image, len(points), axis=0)
        for copy, starts, stops in zip(copies, np.maximum(points - self.margin, 0), points + self.margin):
            copy[tuple(map(slice, starts, stops))] = self.pad_val
        return copies

    def _result(self) -> np.ndarray:
        return self._batches[-1]
