"""Resizing as a sparse matrix, from the pixels of an image to those of the result. Its transpose is the gradient."""

import functools
import math
from typing import Any

import numpy as np

from ....core.operands import Array, Reals
from ....core.primitive import Primitive, attributes
from ....core.tensor import Tensor
from ..windows._geometry import Sides, channels_last, in_format, shape_channels_last


def _coordinates(alignment: str, source: int, target: int, dtype: type) -> Array:
    """Where each position of the result lies in the source."""
    positions: Array = np.arange(target, dtype=dtype)
    if alignment == "align_corners":
        return positions * (dtype(source - 1) / dtype(max(target - 1, 1)))
    scale = dtype(source) / dtype(target)
    return (positions + 0.5) * scale - 0.5 if alignment == "half_pixel" else positions * scale


def _nearest(alignment: str, source: int, target: int) -> tuple[Array, Array]:
    places = _coordinates(alignment, source, target, np.float32)  # MindSpore's rounding decides ties
    chosen = np.floor(places if alignment == "asymmetric" else places + 0.5)
    return chosen.astype(int)[:, None], np.ones((target, 1))


def _linear(alignment: str, source: int, target: int) -> tuple[Array, Array]:
    below, fraction = np.divmod(_coordinates(alignment, source, target, np.float64)[:, None], 1)
    return below.astype(int) + np.arange(2), np.hstack([1 - fraction, fraction])


def adaptive_bins(source: int, target: int) -> tuple[Array, Array]:
    """`target` rows of positions, which cover the source evenly; and which of them lie within their bin."""
    edges = np.arange(target + 1)[:, None] * source
    starts, stops = edges[:-1] // target, -(-edges[1:] // target)
    positions = starts + np.arange((stops - starts).max())
    return np.minimum(positions, stops - 1), positions < stops


def _mean(_: str, source: int, target: int) -> tuple[Array, Array]:
    positions, within = adaptive_bins(source, target)
    return positions, within / within.sum(1, keepdims=True)


#: Each gives, for every position along an axis of the result, a row of source positions and a row of their weights.
_METHODS = {"nearest": _nearest, "linear": _linear, "mean": _mean}


@functools.lru_cache(maxsize=32)
def _matrix(method: str, alignment: str, source: Sides, target: Sides, dtype: np.dtype) -> Any:
    from scipy import sparse

    matrix = sparse.identity(1)
    for old, new in zip(source, target):
        positions, weights = _METHODS[method](alignment, old, new)
        rows = np.nonzero(weights)[0]
        entries = weights[weights != 0], (rows, positions[weights != 0].clip(0, old - 1))
        matrix = sparse.kron(matrix, sparse.coo_matrix(entries, (new, old)), "csr")
    return matrix.astype(dtype)


class Resampling(Primitive, family=True):
    method: str
    rank, data_format = 2, "NCHW"
    align_corners = half_pixel_centers = False

    def align(self, align_corners: bool, half_pixel_centers: bool = False) -> None:
        if align_corners and half_pixel_centers:
            raise ValueError(f"For '{self.name}', only one of 'align_corners' and 'half_pixel_centers' can be true")
        self.align_corners, self.half_pixel_centers = align_corners, half_pixel_centers

    def sides(self, shape: Sides) -> Sides:
        if len(shape) != self.rank + 2:
            raise ValueError(f"the images must have rank {self.rank + 2}, but have shape {shape}")
        return shape_channels_last(shape, self.data_format)[1:-1]

    def linear_map(self, source: Sides, target: Sides, transposed: bool = False) -> "Resample":
        if not len(source) == len(target) == self.rank or min(source + target) < 1:
            raise ValueError(f"a size must be {self.rank} ints above 0, but got {source} and {target}")
        alignment = "align_corners" if self.align_corners else "half_pixel" if self.half_pixel_centers else "asymmetric"
        return Resample((self.method, alignment, source, target), transposed, self.data_format)


@attributes
class Resample(Primitive, family=True):
    """The map itself, or its transpose, of which the gradient rules are made."""

    scheme: Any
    transposed: bool
    data_format: str

    def kernel(self, x: Reals) -> Array:
        matrix, (*_, source, target) = _matrix(*self.scheme, x.dtype), self.scheme
        matrix, sides = (matrix.T, source) if self.transposed else (matrix, target)
        images = channels_last(x, self.data_format)
        y = np.empty((len(x), math.prod(sides), images.shape[-1]), x.dtype)
        for image, result in zip(images, y):
            result[...] = matrix @ image.reshape(matrix.shape[1], y.shape[-1])
        return in_format(y.reshape(len(x), *sides, y.shape[-1]), self.data_format)

    def grad(self, dout: Tensor) -> Tensor:
        return Resample(self.scheme, not self.transposed, self.data_format)(dout)


class Resize(Resampling, family=True):
    def resized(self, x: Array, size: Sides) -> Array:
        return self.linear_map(self.sides(x.shape), size).kernel(x)

    def grad_x(self, dout: Tensor, x_shape: Sides) -> Tensor:
        return self.linear_map(self.sides(x_shape), self.sides(dout.shape), transposed=True)(dout)


class ResizeGradient(Resampling, family=True):
    def spread(self, dy: Array, sides: Sides) -> Array:
        return self.linear_map(sides, self.sides(dy.shape), transposed=True).kernel(dy)

    def grad_dy(self, dout: Tensor, dy_shape: Sides) -> Tensor:
        return self.linear_map(self.sides(dout.shape), self.sides(dy_shape))(dout)
