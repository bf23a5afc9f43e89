"""The tuned paths, at sizes that generated samples never reach, against their plain twins."""

import numpy as np
import pytest

from msops import Tensor, float64, ops
from msops.core.registry import op
from tests.helpers import assert_close, randn, tensor
from tests.ops.witnesses import normalization, windows


@pytest.mark.parametrize(
    ("shape", "outputs", "size", "stride", "group", "pad"),
    [
        pytest.param((5, 64, 15, 15), 72, 3, 1, 1, (1, 1, 1, 1), id="Winograd with partial tiles"),
        pytest.param((1, 64, 50, 46), 64, 3, 1, 1, (0, 2, 1, 0), id="Winograd in pieces of one image"),
        pytest.param((9, 64, 17, 16), 8, 3, 2, 1, (0, 1, 0, 1), id="pieces of whole images"),
        pytest.param((2, 24, 30, 30), 8, 5, 1, 1, (2, 2, 2, 2), id="pieces of rows"),
        pytest.param((2, 1, 20, 20), 3, 5, 1, 1, (0, 0, 0, 0), id="one channel"),
        pytest.param((2, 12, 6, 6), 8, 1, 1, 2, (0, 0, 0, 0), id="pointwise in groups"),
        pytest.param((300, 8, 6, 6), 8, 3, 1, 8, (1, 1, 1, 1), id="depthwise"),
        pytest.param((2, 8, 9, 9), 8, 3, 2, 8, (1, 1, 1, 1), id="depthwise with a stride"),
    ],
)
def test_convolution(shape, outputs, size, stride, group, pad):
    attributes = {
        "kernel_size": (size, size),
        "pad_mode": "pad",
        "pad": pad,
        "stride": (stride, stride),
        "dilation": (1, 1),
        "group": group,
    }
    x, w = randn(*shape), randn(outputs, shape[1] // group, size, size)
    y = ops.Conv2D(outputs, **attributes)(Tensor(x), Tensor(w))
    dy = randn(*y.shape, seed=1)
    dx = op.Conv2DBackpropInput(outputs, **attributes)(Tensor(dy), Tensor(w), x.shape)
    dw = op.Conv2DBackpropFilter(outputs, **attributes)(Tensor(dy), Tensor(x), w.shape)
    for ours, expected in zip((y, dx, dw), windows.convolution(x.astype(float), w.astype(float), dy, **attributes)):
        assert_close(ours, expected, atol=1e-5 * np.abs(expected).max())


def test_max_pool_in_pieces():
    attributes = {"kernel_size": (3, 3), "strides": (2, 2), "pad_mode": "same", "data_format": "NCHW"}
    plane, dy = randn(1, 1, 24, 24).round(), randn(1, 1, 12, 12)
    y, _, dx, _ = windows.max_pool(plane, dy, None, **attributes)
    x, y, dy, dx = (np.tile(each, (2, 300, 1, 1)) for each in (plane, y, dy, dx))
    assert_close(ops.MaxPool(**attributes)(Tensor(x)), y)
    assert_close(op.MaxPoolGrad(**attributes)(tensor(x), tensor(y), tensor(dy)), dx)


def test_an_infinite_gradient_reaches_only_the_maximum():
    dx = op.MaxPoolGrad(2)(tensor([[[[1, 2], [4, 3]]]]), tensor([[[[4]]]]), tensor([[[[np.inf]]]]))
    assert_close(dx, [[[[0, 0], [np.inf, 0]]]])


def test_batch_statistics_are_accurate_far_from_zero():
    x, ones = randn(64, 3, 56, 56) + 1000, np.ones(3)
    y, mean, variance, *_ = ops.BatchNorm(True)(Tensor(x), tensor(ones), tensor(0 * ones), None, None)
    assert_close(mean, x.mean((0, 2, 3), float), rtol=1e-7)
    assert_close(variance, x.var((0, 2, 3), float), rtol=1e-6)
    assert_close(y, normalization.standard(x.astype(float), (0, 2, 3), 1e-5), atol=1e-4)


def test_layer_norm_in_blocks():
    x, dy, gamma = randn(700, 256), randn(700, 256, seed=1), randn(256)
    y, mean, variance = ops.LayerNorm(1, 1, 1e-5)(Tensor(x), Tensor(gamma), Tensor(gamma))
    assert_close(y, normalization.standard(x.astype(float), 1, 1e-5) * gamma + gamma, atol=1e-5)
    gradient, inputs = op.LayerNormGrad(1, 1, 1e-5), (Tensor(x), Tensor(dy), variance, mean, Tensor(gamma))
    for fused, plain in zip(gradient(*inputs), gradient.compose(*[op.cast(each, float64) for each in inputs])):
        assert_close(fused, plain.asnumpy(), atol=1e-4)
