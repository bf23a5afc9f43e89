"""Metrics of how far a prediction is from the truth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ...core.checks import Must, Positive, checked
from .base import OnArrays, plain

__all__ = ["MAE", "MSE", "BleuScore", "Dice", "Perplexity"]


class _MeanError(OnArrays):
    _power: int

    def _measure(self, prediction: np.ndarray, labels: np.ndarray) -> tuple[float, int]:
        if prediction.size != labels.size or not labels.ndim:
            raise ValueError(f"a prediction of shape {prediction.shape} does not fit labels of shape {labels.shape}")
        errors = np.abs(labels.ravel().astype(np.float64) - prediction.ravel())
        return np.sum(errors**self._power), len(labels)


class MAE(_MeanError):
    """The absolute errors, summed within each sample, and averaged over samples."""

    _power, _sums = 1, ("_abs_error_sum", "_samples_num")


class MSE(_MeanError):
    """The squared errors, summed within each sample, and averaged over samples."""

    _power, _sums = 2, ("_squared_error_sum", "_samples_num")


class Dice(OnArrays):
    """2 p·y / (p·p + y·y + smooth) of each whole batch. As in MindSpore, their sum is divided by the samples."""

    @checked
    def __init__(self, smooth: Positive = 1e-5) -> None:
        super().__init__()
        self.smooth = smooth

    def _measure(self, prediction: np.ndarray, labels: np.ndarray) -> tuple[float, int]:
        if prediction.shape != labels.shape:
            raise ShapesDiffer(f"Dice needs one shape, but got {prediction.shape} and {labels.shape}")
        p, y = prediction.ravel().astype(np.float64), labels.ravel().astype(np.float64)
        return float(2 * (p @ y) / (p @ p + y @ y + self.smooth)), len(labels)


class ShapesDiffer(ValueError, RuntimeError):
    """Late releases raised the first, and early ones the second."""


class Perplexity(OnArrays):
    """exp of the mean of -log(the probability that the label was given). Classes are along the last axis."""

    @checked
    def __init__(self, ignore_label: int | None = None) -> None:
        super().__init__()
        self.ignore_label = ignore_label

    def _measure(self, probabilities: np.ndarray, labels: np.ndarray) -> tuple[float, int]:
        rows, labels = probabilities.reshape(-1, probabilities.shape[-1]), labels.ravel().astype(np.int64)
        if len(rows) != len(labels):
            raise RuntimeError(f"Perplexity got {len(rows)} rows of probabilities, but {len(labels)} labels")
        counted = np.flatnonzero(labels != self.ignore_label)
        if not np.isin(labels[counted], np.arange(rows.shape[1])).all():
            raise IndexError(f"For 'Perplexity', labels must be classes from 0 to {rows.shape[1] - 1}")
        given = rows[counted, labels[counted]].astype(np.float64)
        return -np.log(np.maximum(given, 1e-10)).sum(), len(counted)

    def _result(self) -> float:
        return float(np.exp(super()._result()))


class BleuScore(OnArrays):
    """The geometric mean of the precisions of 1-grams to n-grams, less a penalty for translations that are short."""

    _takes = ("translations", "references of each")

    @checked
    def __init__(
        self, n_gram: Annotated[int, Must("from 1 to 4", lambda n: 1 <= n <= 4)] = 4, smooth: bool = False
    ) -> None:
        super().__init__()
        self.n_gram, self.smooth = n_gram, smooth

    def _converted(self, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        """Sentences differ in length, so they stay lists."""
        return inputs

    def _measure(self, translations: Sequence[Any], references: Sequence[Any]) -> np.ndarray:
        """For each n: the matches, the n-grams, and the lengths of the translations and their nearest references."""
        if len(translations) != len(references):
            raise ValueError(f"there are {len(translations)} translations, but references for {len(references)}")
        counts = np.zeros((self.n_gram, 4))
        for words, choices in zip(translations, references):
            lengths = np.array([len(choice) for choice in choices])
            nearest = lengths[np.abs(lengths - len(words)).argmin()]
            for n in range(1, self.n_gram + 1):
                found, allowed = _grams(words, n), Counter[Any]()
                for choice in choices:
                    allowed |= _grams(choice, n)
                counts[n - 1] += (found & allowed).total(), found.total(), len(words), nearest
        return counts

    def _result(self) -> Any:
        matches, grams, length, reference_length = np.sum(self._batches, axis=0).T
        if not matches.all():
            return plain(0)
        precisions = (matches + self.smooth) / (grams + self.smooth)
        return plain(np.exp(np.log(precisions).mean() + min(1 - reference_length[0] / length[0], 0)))


def _grams(words: Sequence[Any], n: int) -> Counter[Any]:
    return Counter(tuple(words[start : start + n]) for start in range(len(words) - n + 1))
