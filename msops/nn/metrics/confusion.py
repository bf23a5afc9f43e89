"""The confusion matrix, the rates that follow from it, and the curve that it traces as the threshold moves."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from ...core.checks import PositiveInt, checked
from .base import OnArrays, plain

__all__ = ["ROC", "ConfusionMatrix", "ConfusionMatrixMetric", "auc"]

_NORMALISED_AXES = {"target": 1, "prediction": 0, "all": None}


def _ratio(numerator: Any, denominator: Any, undefined: float = np.nan) -> np.ndarray:
    return np.where(denominator == 0, undefined, numerator / np.where(denominator == 0, 1, denominator))


def _require_ranks(prediction: np.ndarray, labels: np.ndarray) -> None:
    if labels.shape not in (prediction.shape, prediction.shape[:1] + prediction.shape[2:]):
        raise ValueError(
            f"a prediction must have the labels' shape {labels.shape}, or that with classes along axis 1,"
            f" but has {prediction.shape}"
        )


class ConfusionMatrix(OnArrays):
    """How often the class of the row was taken for that of the column. A float is class 1 from `threshold` up."""

    @checked
    def __init__(self, num_classes: PositiveInt, normalize: Any = "no_norm", threshold: float = 0.5) -> None:
        if not isinstance(normalize, str) or normalize.lower() not in (*_NORMALISED_AXES, "no_norm"):
            raise ValueError(f"'normalize' must be 'no_norm' or one of {list(_NORMALISED_AXES)}, but got {normalize!r}")
        if isinstance(threshold, int):
            raise TypeError(f"'threshold' must be a float, but got {threshold}")
        super().__init__()
        self.num_classes, self.normalize, self.threshold = num_classes, normalize.lower(), threshold

    def _measure(self, prediction: np.ndarray, labels: np.ndarray) -> np.ndarray:
        _require_ranks(prediction, labels)
        if prediction.ndim > labels.ndim:
            prediction = prediction.argmax(axis=1)
        elif prediction.dtype.kind == "f":
            prediction = prediction >= self.threshold
        pairs = np.array([labels.ravel(), prediction.ravel()], np.int64)
        if pairs.size and not 0 <= pairs.min() <= pairs.max() < self.num_classes:
            raise ValueError(
                f"classes must be from 0 to {self.num_classes - 1}, but got {pairs.min()} to {pairs.max()}"
            )
        # A matrix can be large, so only the running total is kept.
        counts = self._batches.pop() if self._batches else np.zeros((self.num_classes, self.num_classes))
        np.add.at(counts, tuple(pairs), 1)
        return counts

    def _result(self) -> np.ndarray:
        counts = self._batches[-1].copy()
        if self.normalize == "no_norm":
            return counts
        return _ratio(counts, counts.sum(_NORMALISED_AXES[self.normalize], keepdims=True), undefined=0)


class Counts(NamedTuple):
    """True and false positives and negatives."""

    tp: Any
    fp: Any
    tn: Any
    fn: Any

    def rate(self, name: str) -> np.ndarray:
        return _RATES[name](self)


def _correlation(c: Counts) -> np.ndarray:
    return _ratio(c.tp * c.tn - c.fp * c.fn, np.sqrt((c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn)))


_FORMULAS: dict[str, Callable[[Counts], np.ndarray]] = {
    "tpr sensitivity recall hit_rate true_positive_rate": lambda c: _ratio(c.tp, c.tp + c.fn),
    "tnr specificity selectivity true_negative_rate": lambda c: _ratio(c.tn, c.tn + c.fp),
    "ppv precision positive_predictive_value": lambda c: _ratio(c.tp, c.tp + c.fp),
    "npv negative_predictive_value": lambda c: _ratio(c.tn, c.tn + c.fn),
    "fnr miss_rate false_negative_rate": lambda c: _ratio(c.fn, c.tp + c.fn),
    "fpr fall_out false_positive_rate": lambda c: _ratio(c.fp, c.tn + c.fp),
    "fdr false_discovery_rate": lambda c: _ratio(c.fp, c.tp + c.fp),
    "for false_omission_rate": lambda c: _ratio(c.fn, c.tn + c.fn),
    "pt prevalence_threshold": lambda c: _ratio(np.sqrt(c.rate("tpr") * c.rate("fpr")) - c.rate("fpr"), c.rate("bm")),
    "ts csi threat_score critical_success_index": lambda c: _ratio(c.tp, c.tp + c.fn + c.fp),
    "acc accuracy": lambda c: _ratio(c.tp + c.tn, sum(c)),
    "ba balanced_accuracy": lambda c: (c.rate("tpr") + c.rate("tnr")) / 2,
    "f1 f1_score": lambda c: _ratio(2 * c.tp, 2 * c.tp + c.fn + c.fp),
    "mcc matthews_correlation_coefficient": _correlation,
    "fm fowlkes_mallows_index": lambda c: np.sqrt(c.rate("ppv") * c.rate("tpr")),
    "bm informedness bookmaker_informedness": lambda c: c.rate("tpr") + c.rate("tnr") - 1,
    "mk markedness deltap": lambda c: c.rate("ppv") + c.rate("npv") - 1,
}
_RATES = {name: formula for names, formula in _FORMULAS.items() for name in names.split()}


class ConfusionMatrixMetric(OnArrays):
    """One rate of 0-or-1 masks of shape (samples, classes, ...), such as "sensitivity" or "f1 score".

    It is that of all counts together; or with `calculation_method` the mean of each sample's and class's own rate.
    As in MindSpore, it is `skip_channel=False` that leaves the first class out.
    """

    @checked
    def __init__(
        self,
        skip_channel: bool = True,
        metric_name: str = "sensitivity",
        calculation_method: bool = False,
        decrease: Literal["none", "mean", "sum", "mean_batch", "sum_batch", "mean_channel", "sum_channel"] = "mean",
    ) -> None:
        super().__init__()
        self.skip_channel, self.metric_name = skip_channel, metric_name.lower().replace(" ", "_")
        self.calculation_method, self.decrease = calculation_method, decrease
        if self.metric_name not in _RATES:
            raise NotImplementedError(f"there is no rate {metric_name!r}; there are {', '.join(_RATES)}")

    def _measure(self, prediction: np.ndarray, labels: np.ndarray) -> Any:
        if prediction.ndim < 2 or prediction.shape != labels.shape:
            raise ValueError(f"masks need one shape (samples, classes, ...), not {prediction.shape} and {labels.shape}")
        if not np.array_equal(labels, labels.astype(np.uint8)):
            raise ValueError("For 'ConfusionMatrixMetric', labels must be 0 or 1")
        first = 0 if self.skip_channel or labels.shape[1] == 1 else 1
        p, y = (mask.reshape(*labels.shape[:2], -1)[:, first:].astype(np.float64) for mask in (prediction, labels))
        tp, tn, positives = (p + y == 2).sum(axis=2), (p + y == 0).sum(axis=2), y.sum(axis=2)
        counts = np.array([tp, y.shape[2] - positives - tn, tn, positives - tp])
        return self._weighted(Counts(*counts).rate(self.metric_name)) if self.calculation_method else counts.sum((1, 2))

    def _weighted(self, rates: np.ndarray) -> tuple[float, int]:
        """The batch's figure times its weight, and that weight: the number of rates, or samples, that are defined."""
        reduction, _, over = self.decrease.partition("_")
        defined, totals = ~np.isnan(rates), np.nan_to_num(rates)
        if self.decrease == "mean":
            return _ratio(totals.sum(axis=1), defined.sum(axis=1), undefined=0).sum(), defined.any(axis=1).sum()
        left = {"batch": rates.shape[1], "channel": len(rates), "": 1 if reduction == "sum" else rates.size}[over]
        if left != 1:
            raise ValueError(f"decrease={self.decrease!r} leaves {left} figures of this batch, and a metric needs one")
        return totals.sum() * (1 if reduction == "mean" else defined.sum()), defined.sum()

    def _result(self) -> Any:
        if self.calculation_method:
            return super()._result()
        return Counts(*np.sum(self._batches, axis=0)[:, None]).rate(self.metric_name)


class ROC(OnArrays):
    """The false and true positive rates at each threshold, and the thresholds; with `class_num`, a list of each.

    As in MindSpore, they are those of the last batch alone.
    """

    _is_cumulative = False

    @checked
    def __init__(self, class_num: int | None = None, pos_label: int | None = None) -> None:
        super().__init__()
        self.class_num, self.pos_label = class_num, pos_label

    def _measure(self, scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        _require_ranks(scores, labels)
        classes = scores.shape[1] if scores.ndim > labels.ndim else 1
        if classes != (self.class_num or 1):
            raise ValueError(f"the scores are for {classes} classes, but 'class_num' is {self.class_num}")
        if scores.ndim > labels.ndim and self.pos_label is not None:
            raise ValueError("'pos_label' is for one score a sample; with several, each class is positive in turn")
        return np.moveaxis(scores, 1, 0).reshape(classes, -1) if classes > 1 else scores.reshape(1, -1), labels.ravel()

    def _result(self) -> tuple[Any, ...]:
        scores, labels = self._batches[-1]
        if len(scores) == 1:
            return _curve(scores[0], labels == (1 if self.pos_label is None else self.pos_label))
        curves = [_curve(row, labels == label) for label, row in enumerate(scores)]
        return tuple(map(list, zip(*curves)))


def _curve(scores: np.ndarray, is_positive: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if is_positive.all() or not is_positive.any():
        raise ValueError("a ROC curve needs both positive and negative samples of each class")
    thresholds, places = np.unique(scores, return_inverse=True)
    false, true = (np.bincount(places[kind], minlength=len(thresholds) + 1) for kind in (~is_positive, is_positive))
    thresholds = np.append(thresholds, thresholds[-1:] + 1)
    return false[::-1].cumsum() / false.sum(), true[::-1].cumsum() / true.sum(), thresholds[::-1]


@checked
def auc(x: np.ndarray, y: np.ndarray, reorder: bool = False) -> Any:
    """The area under a curve, by trapezoids. Unless `reorder` sorts the points, `x` must only rise or only fall."""
    if not (x.ndim and y.ndim and x.size == len(x) == len(y) == y.size > 1):
        raise ValueError(f"auc needs two vectors of one length, at least 2, but got the shapes {x.shape} and {y.shape}")
    x, y = x.ravel().astype(np.float64), y.ravel().astype(np.float64)
    order = np.lexsort((y, x)) if reorder else slice(None)
    widths, heights = np.diff(x[order]), y[order]
    if widths.min() < 0 < widths.max():
        raise ValueError("'x' both rises and falls; pass reorder=True to sort the points")
    return plain(np.abs(widths) @ (heights[1:] + heights[:-1]) / 2)
