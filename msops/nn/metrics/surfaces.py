"""How far the outline of a predicted region is from the true one. As in MindSpore, only the last update counts."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import numpy as np

from ...core.checks import Must, checked, describe
from .base import OnArrays, plain

__all__ = ["HausdorffDistance", "MeanSurfaceDistance", "RootMeanSquareDistance"]

Distance = Literal["euclidean", "chessboard", "taxicab"]


class NotALabel(TypeError, ValueError):
    """MindSpore raised either, by metric and by release."""


class SurfaceDistance(OnArrays):
    """Each point on one outline has a distance to the other outline, and `_summary` makes one figure of those."""

    _takes = ("prediction", "label", "label_idx")
    _is_cumulative = False

    @checked
    def __init__(self, symmetric: bool = False, distance_metric: Distance = "euclidean") -> None:
        super().__init__()
        self.symmetric, self.distance_metric = symmetric, distance_metric

    def _converted(self, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        return *super()._converted(inputs[:2]), inputs[2]

    def _measure(self, prediction: np.ndarray, labels: np.ndarray, label_idx: Any) -> list[np.ndarray]:
        from scipy import ndimage

        if not isinstance(label_idx, (int, float, np.number)):
            raise NotALabel(f"'label_idx' must be a number, but got {describe(label_idx)}")
        if prediction.shape != labels.shape:
            raise ValueError(f"prediction and label need one shape, but have {prediction.shape} and {labels.shape}")
        if label_idx not in prediction and label_idx not in labels:
            raise ValueError(f"neither the prediction nor the label has the class {label_idx}")
        return [region ^ ndimage.binary_erosion(region) for region in self._regions([prediction, labels], label_idx)]

    def _regions(self, images: list[np.ndarray], label_idx: Any) -> list[np.ndarray]:
        return [image if image.dtype == bool else image == label_idx for image in images]

    def _distances(self, start: np.ndarray, goal: np.ndarray) -> np.ndarray:
        from scipy import ndimage

        if self.distance_metric == "euclidean":
            return ndimage.distance_transform_edt(~goal)[start]
        return ndimage.distance_transform_cdt(~goal, self.distance_metric)[start]

    def _result(self) -> Any:
        predicted, true = self._batches[-1]
        if not (predicted.any() and true.any()):
            return np.inf
        ways = [(predicted, true), (true, predicted)] if self.symmetric else [(predicted, true)]
        return plain(self._summary([self._distances(*way) for way in ways]))

    def _summary(self, ways: list[np.ndarray]) -> Any:
        raise NotImplementedError


class MeanSurfaceDistance(SurfaceDistance):
    """The mean distance from the predicted outline; with `symmetric`, the mean of both ways."""

    def _summary(self, ways: list[np.ndarray]) -> Any:
        return np.mean([distances.mean() for distances in ways])


class RootMeanSquareDistance(SurfaceDistance):
    """The root of the mean square of both ways. As in MindSpore, the root is not taken unless it is `symmetric`."""

    def _summary(self, ways: list[np.ndarray]) -> Any:
        mean_square = np.mean([np.mean(distances**2) for distances in ways])
        return np.sqrt(mean_square) if self.symmetric else mean_square


class HausdorffDistance(SurfaceDistance):
    """The largest distance, or that at a `percentile`; either way, unless it is `directed`."""

    @checked
    def __init__(
        self,
        distance_metric: Distance = "euclidean",
        percentile: Annotated[float, Must("from 0 to 100", lambda x: 0 <= x <= 100)] | None = None,
        directed: bool | None = False,
        crop: bool | None = True,
    ) -> None:
        if isinstance(percentile, int):
            raise TypeError(f"'percentile' must be a float, but got {percentile}")
        super().__init__(not directed, distance_metric)
        self.percentile, self.directed, self.crop = percentile, directed, crop

    def _regions(self, images: list[np.ndarray], label_idx: Any) -> list[np.ndarray]:
        regions = [image == label_idx for image in images]
        if not self.crop:
            return regions
        # An axis along which both regions are one point thick is dropped, so that a flat region has an inside.
        box = tuple(slice(places.min(), places.max() + 1) for places in np.nonzero(regions[0] | regions[1]))
        return [np.atleast_1d(region[box].squeeze()) for region in regions]

    def _summary(self, ways: list[np.ndarray]) -> Any:
        return max(np.percentile(distances, self.percentile or 100) for distances in ways)
