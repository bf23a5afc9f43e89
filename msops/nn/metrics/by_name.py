"""Metrics by name."""

from __future__ import annotations

from typing import Any

from ...core.checks import describe
from .. import metrics as family
from .base import Metric

__all__ = ["get_metric_fn", "get_metrics", "names"]

_CLASS_NAMES = {
    "accuracy": "Accuracy",
    "acc": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "F1": "F1",
    "topk": "TopKCategoricalAccuracy",
    "top_1_accuracy": "Top1CategoricalAccuracy",
    "top_5_accuracy": "Top5CategoricalAccuracy",
    "loss": "Loss",
    "mae": "MAE",
    "mse": "MSE",
    "perplexity": "Perplexity",
    "bleu_score": "BleuScore",
    "cosine_similarity": "CosineSimilarity",
    "roc": "ROC",
    "auc": "auc",
    "confusion_matrix": "ConfusionMatrix",
    "confusion_matrix_metric": "ConfusionMatrixMetric",
    "dice": "Dice",
    "hausdorff_distance": "HausdorffDistance",
    "mean_surface_distance": "MeanSurfaceDistance",
    "root_mean_square_distance": "RootMeanSquareDistance",
    "occlusion_sensitivity": "OcclusionSensitivity",
}


def names() -> list[str]:
    """The names that stand for metrics, as in `Model(metrics={"accuracy"})`."""
    return sorted(_CLASS_NAMES)


def get_metric_fn(name: str, *args: Any, **kwargs: Any) -> Any:
    """The metric that has this name, made with these arguments."""
    if name not in _CLASS_NAMES:
        raise KeyError(f"there is no metric {name!r}; there are {', '.join(names())}")
    return getattr(family, _CLASS_NAMES[name])(*args, **kwargs)


def get_metrics(metrics: Any) -> Any:
    """A dict of metrics by name, from such a dict or from a set of names. None stays None."""
    if isinstance(metrics, set):
        return {name: get_metric_fn(name) for name in sorted(metrics, key=str)}
    if not (metrics is None or isinstance(metrics, dict)):
        raise TypeError(f"'metrics' must be a set of names, a dict or None, but got {describe(metrics)}")
    for name, metric in (metrics or {}).items():
        if not isinstance(name, str) or not isinstance(metric, Metric):
            raise TypeError(f"'metrics' must map names to Metrics, but maps {name!r} to {describe(metric)}")
    return metrics
