"""Resizing, adaptive pooling, patches and grid sampling, one pixel at a time or by SciPy."""

import colorsys
import math

import numpy as np
from scipy import ndimage

from . import witness
from .windows import back, depthwise, first, max_pool, windows


def transposed(function, shape, dy):
    """The transpose of a linear function, applied to dy."""
    basis = np.eye(math.prod(shape)).reshape(-1, *shape)
    return np.reshape([(function(unit) * dy).sum() for unit in basis], shape)


def resize(
    x,
    size,
    nearest=False,
    align_corners=False,
    half_pixel_centers=False,
    coordinate_transformation_mode="",
    data_format="NCHW",
):
    x = first(x, data_format)
    align_corners |= coordinate_transformation_mode == "align_corners"
    half_pixel_centers |= coordinate_transformation_mode == "half_pixel"
    for axis, new in enumerate(size, 2):
        old, i = x.shape[axis], np.arange(new)
        places = (
            np.linspace(0, old - 1, new)
            if align_corners
            else (i + 0.5) * old / new - 0.5
            if half_pixel_centers
            else i * old / new
        )
        if nearest:
            places = np.floor(places + 0.5 * (align_corners or half_pixel_centers) + 1e-9)
        x = np.apply_along_axis(lambda line, places: np.interp(places, range(len(line)), line), axis, x, places)
    return back(x, data_format)


def nearest_grad(dy, size, data_format="NCHW", **attributes):
    dy = first(dy, data_format)
    dx = transposed(lambda x: resize(x, dy.shape[2:], True, **attributes), (*dy.shape[:2], *size), dy)
    return back(dx, data_format)


def adaptive(x, output_size, reduce):
    """`reduce` gets a bin's values and their positions in the flattened channel."""
    sides = x.shape[-len(output_size) :]
    size = [new or old for new, old in zip(output_size, sides)]
    y, positions = np.zeros((*x.shape[: -len(size)], *size)), np.arange(math.prod(sides)).reshape(sides)
    for index in np.ndindex(y.shape):
        box = tuple(
            slice(math.floor(i * old / new), math.ceil((i + 1) * old / new))
            for i, old, new in zip(index[-len(size) :], sides, size)
        )
        y[index] = reduce(x[index[: -len(size)] + box].ravel(), positions[box].ravel())
    return y


def mean(values, _):
    return values.mean()


def adaptive_max(x, output_size):
    return adaptive(x, output_size, lambda values, _: max(values)), adaptive(
        x, output_size, lambda values, at: at[values.argmax()]
    )


def unpooled(dy, x, argmax, rank):
    dx = np.zeros((*x.shape[:-rank], math.prod(x.shape[-rank:])))
    for index in np.ndindex(dy.shape):
        dx[(*index[:-rank], argmax[index])] += dy[index]
    return dx.reshape(x.shape)


def patches(x, kernel, strides, padding, rates=None):
    counts, table = windows(x.shape[2:], kernel[2:], strides[2:], padding, 0, rates and rates[2:])
    y = np.zeros((len(x), *kernel[2:], x.shape[1], *counts))
    for position, (taps, _) in table.items():
        for tap, pixel in taps:
            y[(slice(None), *tap, slice(None), *position)] = x[(..., *pixel)]
    return y.reshape(len(x), -1, *counts)


def grid_sample(x, grid, interpolation_mode, padding_mode, align_corners):
    sides = np.array(x.shape[2:])
    places = (grid[..., ::-1] + 1) / 2 * (sides - 1) if align_corners else (grid[..., ::-1] + 1) / 2 * sides - 0.5
    mode = {"zeros": "grid-constant", "border": "nearest", "reflection": "mirror" if align_corners else "reflect"}
    places = np.moveaxis(np.rint(places) if interpolation_mode == "nearest" else places, -1, 1)
    return np.array(
        [
            [ndimage.map_coordinates(plane, at, order=1, mode=mode[padding_mode]) for plane in image]
            for image, at in zip(x, places)
        ]
    )


@witness("GridSampler2DGrad", "GridSampler3DGrad")
def grid_sample_grad(dy, x, grid, **attributes):
    """The grid's gradient is GridSampler2D's own, which finite differences check."""
    return [transposed(lambda x: grid_sample(x, grid, **attributes), x.shape, dy)]


@witness("DeformableOffsets")
def deformed(x, offsets, deformable_groups, strides, pads, ksize, dilations):
    offsets = offsets.reshape(3, deformable_groups, *ksize, *offsets.shape[2:])
    y = np.zeros((x.shape[1], offsets.shape[4], ksize[0], offsets.shape[5], ksize[1]))
    for c, row, i, column, j in np.ndindex(y.shape):
        right, down, scale = offsets[:, c * deformable_groups // len(y), i, j, row, column]
        at = [
            [row * strides[2] - pads[0] + i * dilations[2] + down],
            [column * strides[3] - pads[2] + j * dilations[3] + right],
        ]
        y[c, row, i, column, j] = scale * ndimage.map_coordinates(x[0, c], at, order=1, mode="grid-constant")[0]
    return y.reshape(1, len(y), y.shape[1] * ksize[0], -1)


@witness("MaxPool3DWithArgmax")
def dilated_max_pool(x, ksize, strides, pads, dilation, ceil_mode):
    y, argmax, *_ = max_pool(
        x, None, None, ksize, strides, "pad", "NCDHW", tuple(np.repeat(pads, 2)), ceil_mode, dilation
    )
    return y, argmax % x[0, 0].size


@witness("AvgPoolGradVm")
def weighted_spread(size, dy, weights, filters, strides, **attributes):
    return depthwise(np.zeros(size), filters, dy * weights, 1, 1, stride=strides, pad=0, dilation=None, **attributes)[1]


for name, function in {
    "ResizeBilinear ResizeBilinearV2 ResizeLinear1D": resize,
    "ResizeBilinearGrad ResizeLinear1DGrad": lambda dy, x, **a: transposed(
        lambda x: resize(x, dy.shape[2:], **a), x.shape, dy
    ),
    "ResizeNearestNeighbor DynamicResizeNearestNeighbor ResizeNearestNeighborV2": lambda x, size, **a: resize(
        x, size, True, **a
    ),
    "ResizeNearestNeighborGrad ResizeNearestNeighborV2Grad": nearest_grad,
    "AdaptiveAvgPool2D AdaptiveAvgPool3D": lambda x, output_size: adaptive(x, output_size, mean),
    "AdaptiveAvgPool2DGrad": lambda x, dy: transposed(lambda x: adaptive(x, dy.shape[-2:], mean), x.shape, dy),
    "AdaptiveAvgPool3DGrad": lambda dy, size: transposed(lambda x: adaptive(x, dy.shape[-3:], mean), size, dy),
    "AdaptiveMaxPool2D": lambda x, output_size: adaptive_max(x, output_size)[0],
    "AdaptiveMaxPool3D": adaptive_max,
    "AdaptiveMaxPool2DGrad": lambda *inputs: unpooled(*inputs, 2),
    "AdaptiveMaxPool3DGrad": lambda *inputs: unpooled(*inputs, 3),
    "ExtractImagePatches": lambda x, ksizes, **a: patches(x, ksizes, **a),
    "ExtractVolumePatches": lambda x, kernel_size, **a: patches(x, kernel_size, **a),
    "GridSampler2D GridSampler3D": grid_sample,
    "HSVToRGB": lambda x: np.apply_along_axis(lambda pixel: colorsys.hsv_to_rgb(*pixel), -1, x),
}.items():
    witness(*name.split())(function)
