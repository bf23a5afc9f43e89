"""Metrics of a classifier. Scores have the classes along axis 1; labels are class numbers, or one-hot."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from ...core.checks import Positive, PositiveInt, checked
from .base import Metric, OnArrays, plain

__all__ = [
    "F1",
    "Accuracy",
    "Fbeta",
    "Precision",
    "Recall",
    "Top1CategoricalAccuracy",
    "Top5CategoricalAccuracy",
    "TopKCategoricalAccuracy",
]


def class_numbers(metric: Metric, scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    is_one_hot = labels.ndim == scores.ndim and labels.shape[1:2] != (1,) and metric._check_onehot_data(labels)
    return labels.argmax(axis=1) if is_one_hot else labels


class EvaluationBase(OnArrays):
    """With "multilabel", prediction and label alike say by 0 or 1 whether a sample has each class."""

    def __init__(self, eval_type: str = "classification") -> None:
        if eval_type not in ("classification", "multilabel"):
            raise TypeError(f"'eval_type' must be 'classification' or 'multilabel', but got {eval_type!r}")
        self._type = eval_type
        super().__init__()

    def clear(self) -> None:
        super().clear()
        self._class_num = 0

    def _check_shape(self, y_pred: np.ndarray, y: np.ndarray) -> None:
        needed = y_pred.shape if self._type == "multilabel" else y_pred.shape[:1] + y_pred.shape[2:]
        if y_pred.ndim < 2 or y.shape != needed:
            raise ValueError(
                f"For '{type(self).__name__}', a prediction of shape {y_pred.shape} needs classes along axis 1"
                f" and labels of shape {needed}, but they have {y.shape}"
            )

    def _check_value(self, y_pred: np.ndarray, y: np.ndarray) -> None:
        if self._type == "multilabel" and not np.isin([y_pred, y], (0, 1)).all():
            raise ValueError(f"For '{type(self).__name__}', multilabel predictions and labels must be 0 or 1")

    def _samples(self, prediction: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What was predicted and what is true of each sample: a class, or with "multilabel" a row of flags."""
        if self._type == "classification":
            labels = class_numbers(self, prediction, labels)
        self._check_shape(prediction, labels)
        self._check_value(prediction, labels)
        classes = prediction.shape[1]
        if self._class_num not in (0, classes):
            raise ValueError(f"earlier batches had {self._class_num} classes, but this one has {classes}")
        self._class_num = classes
        if self._type == "classification":
            return prediction.argmax(axis=1).ravel(), labels.ravel()
        return np.moveaxis(prediction, 1, -1).reshape(-1, classes), np.moveaxis(labels, 1, -1).reshape(-1, classes)


class Accuracy(EvaluationBase):
    """The share of samples that are right; with "multilabel", right in every class."""

    _sums = "_correct_num", "_total_num"

    def _measure(self, prediction: np.ndarray, labels: np.ndarray) -> tuple[Any, int]:
        is_right = np.equal(*self._samples(prediction, labels))
        return np.count_nonzero(is_right.all(axis=1) if is_right.ndim == 2 else is_right), len(is_right)


class HitRate(EvaluationBase):
    """A ratio of hits for each class, or with "multilabel" for each sample. Where nothing counts, it is 0."""

    eps = sys.float_info.min

    def _measure(self, prediction: np.ndarray, labels: np.ndarray) -> np.ndarray:
        predicted, actual = self._samples(prediction, labels)
        if self._type == "multilabel":
            return np.array([predicted * actual, predicted, actual], np.float64).sum(axis=-1)
        if not np.isin(actual, np.arange(self._class_num)).all():
            raise ValueError(f"For '{type(self).__name__}', labels must be classes from 0 to {self._class_num - 1}")
        groups = predicted[predicted == actual], predicted, actual.astype(np.int64)
        return np.array([np.bincount(group, minlength=self._class_num) for group in groups], np.float64)

    @checked
    def eval(self, average: bool = False) -> Any:
        self._require_batches()
        counts = np.hstack(self._batches) if self._type == "multilabel" else np.sum(self._batches, axis=0)
        hits, predicted, actual = counts
        rates = hits / self._chances(predicted, actual)
        return plain(rates.mean()) if average else rates

    def _chances(self, predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Precision(HitRate):
    """Hits over predictions."""

    def _chances(self, predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
        return predicted + self.eps


class Recall(HitRate):
    """Hits over occurrences."""

    def _chances(self, predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
        return actual + self.eps


class Fbeta(HitRate):
    """The harmonic mean of precision and recall, in which recall weighs beta² times as much."""

    @checked
    def __init__(self, beta: Positive) -> None:
        super().__init__()
        self.beta = beta

    def _measure(self, prediction: np.ndarray, labels: np.ndarray) -> np.ndarray:
        is_a_column = labels.ndim == prediction.ndim and labels.shape[1:2] == (1,)
        return super()._measure(prediction, labels[:, 0] if is_a_column else labels)

    def _chances(self, predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
        return (self.beta**2 * actual + predicted + self.eps) / (1 + self.beta**2)


class F1(Fbeta):
    """2 · precision · recall / (precision + recall)."""

    def __init__(self) -> None:
        super().__init__(1.0)


class TopKCategoricalAccuracy(OnArrays):
    """The share of samples whose class is among the `k` highest scores. The lower class wins a tie."""

    _sums = "_correct_num", "_samples_num"

    @checked
    def __init__(self, k: PositiveInt) -> None:
        super().__init__()
        self.k = k

    def _measure(self, scores: np.ndarray, labels: np.ndarray) -> tuple[Any, int]:
        labels = class_numbers(self, scores, labels).reshape(-1, 1)
        if scores.ndim != 2 or len(labels) != len(scores):
            raise ValueError(f"scores of shape {scores.shape} must be a row for each of the {len(labels)} labels")
        highest = np.argsort(-scores.astype(np.float64), axis=1, kind="stable")[:, : self.k]
        return np.count_nonzero(highest == labels), len(labels)


class Top1CategoricalAccuracy(TopKCategoricalAccuracy):
    """The share of samples whose class has the highest score."""

    def __init__(self) -> None:
        super().__init__(1)


class Top5CategoricalAccuracy(TopKCategoricalAccuracy):
    """The share of samples whose class is among the five highest scores."""

    def __init__(self) -> None:
        super().__init__(5)
