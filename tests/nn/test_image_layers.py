"""Convolution, pooling, normalisation and image layers."""

import numpy as np
import pytest
from scipy import ndimage, signal

from msops import Tensor, float16, float32, nn, ops
from msops.core.settings import target
from tests.helpers import assert_close, randn, tensor
from tests.ops.witnesses.normalization import standard

LINE = np.arange(6.0).reshape(1, 1, 6)


@pytest.fixture
def release():
    yield target.choose_release
    target.choose_release(None)


@pytest.mark.parametrize(
    ("make", "weight", "before", "after"),
    [
        (lambda: nn.Conv1d(4, 6, 3, 2, group=2), (6, 2, 1, 3), (4, 9), (6, 5)),
        (lambda: nn.Conv1dTranspose(4, 6, 3, 2, "pad", 1), (4, 6, 1, 3), (4, 5), (6, 9)),
        (lambda: nn.Conv2d(4, 6, (3, 2), data_format="NHWC", has_bias=True), (6, 3, 2, 4), (5, 7, 4), (5, 7, 6)),
        (lambda: nn.Conv2dTranspose(4, 6, 4, 2, group=2), (4, 3, 4, 4), (4, 3, 5), (6, 6, 10)),
        (lambda: nn.Conv2dTranspose(4, 6, (1, 3), 2, "valid"), (4, 6, 1, 3), (4, 3, 3), (6, 6, 7)),
        (lambda: nn.DepthwiseConv2d(4, 4, 3, group=4), (1, 4, 3, 3), (4, 5, 5), (4, 5, 5)),
        (lambda: nn.Conv3d(2, 3, 2, pad_mode="valid"), (3, 2, 2, 2, 2), (2, 3, 4, 5), (3, 2, 3, 4)),
        (
            lambda: nn.Conv3dTranspose(2, 3, 3, 2, "pad", 1, output_padding=1),
            (2, 3, 3, 3, 3),
            (2, 2, 2, 2),
            (3, 4, 4, 4),
        ),
    ],
)
def test_convolution_shapes(make, weight, before, after):
    layer = make()
    assert layer.weight.shape == weight
    assert layer(Tensor(randn(2, *before))).shape == (2, *after)
    assert "kernel_size=" in repr(layer)


def test_convolution_values():
    x, w = randn(1, 1, 5, 6), randn(1, 1, 3, 3)
    layer = nn.Conv2d(1, 1, 3, has_bias=True, weight_init=Tensor(w), bias_init=2)
    assert_close(layer(Tensor(x)), signal.correlate(x, w, "same") + 2)
    assert_close(ops.conv2d(Tensor(x), Tensor(w)), signal.correlate(x, w, "valid"))
    assert_close(nn.Conv2dTranspose(1, 1, 3, pad_mode="valid", weight_init=Tensor(w))(Tensor(x)), signal.convolve(x, w))
    assert_close(ops.conv3d_transpose(Tensor(x[None]), Tensor(w[None])), signal.convolve(x, w)[None])
    unmoved = np.repeat([0, 0, 1], 9 * 12).reshape(1, 27, 3, 4)
    y = ops.deformable_conv2d(Tensor(x), Tensor(w), tensor(unmoved), (3, 3), (1, 1, 1, 1), (0, 0, 0, 0))
    assert_close(y, signal.correlate(x, w, "valid"))


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: nn.Conv1d(1, 1, 2, weight_init=tensor([[[1, 10]]])), [10, 21, 32, 43, 54, 5]),
        (lambda: nn.MaxPool1d(3, 2, "same"), [2, 4, 5]),
        (lambda: nn.AvgPool1d(3, 2, "same"), [1, 3, 4.5]),
        (lambda: nn.AvgPool1d(5, 2, "same"), [2]),
        (lambda: nn.AdaptiveAvgPool1d(2), [1, 4]),
        (lambda: nn.AdaptiveMaxPool1d(3), [1, 3, 5]),
        (lambda: nn.AdaptiveAvgPool2d((None, 4)), [0.5, 1.5, 3.5, 4.5]),
        (lambda: nn.AdaptiveMaxPool2d((1, 4)), [1, 2, 4, 5]),
        (lambda: lambda x: ops.interpolate(x, sizes=(3,)), [0, 2.5, 5]),
        (lambda: lambda x: ops.interpolate(x, None, (1.0, 1.0, 0.5), None, "half_pixel"), [0.5, 2.5, 4.5]),
    ],
)
def test_on_a_line(make, expected):
    assert_close(make()(tensor(LINE)), [[expected]])


def test_indices_of_maxima_in_volumes():
    x = tensor(-LINE[None, None])
    for y, at in ops.max_pool3d(x, (1, 1, 3), return_indices=True), nn.AdaptiveMaxPool3d((1, 1, 2), True)(x):
        assert (y.asnumpy().ravel().tolist(), at.asnumpy().ravel().tolist()) == ([0, -3], [0, 3])


@pytest.mark.parametrize("chosen", [None, "1.0"])
@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("BatchNorm1d", (5, 3)),
        ("BatchNorm2d", (2, 3, 4, 2)),
        ("BatchNorm3d", (2, 3, 2, 2, 2)),
        ("SyncBatchNorm", (5, 3)),
    ],
)
def test_batch_norm_moves_its_statistics_only_in_training(name, shape, chosen, release):
    release(chosen)
    layer, x, axes = getattr(nn, name)(3, momentum=0.75), randn(*shape), (0, *range(2, len(shape)))
    assert_close(layer.set_train(False)(Tensor(x)), x / np.sqrt(1 + 1e-5))
    assert_close(layer.set_train()(Tensor(x)), standard(x, axes, 1e-5))
    mean, variance, *_ = layer.get_parameters()
    assert_close(mean, 0.25 * x.mean(axes))
    assert_close(variance, 0.75 + 0.25 * x.var(axes))


def test_batch_norm_keeps_float32_statistics_in_a_float16_cell():
    layer, x = nn.BatchNorm1d(1, momentum=0.0).to_float(float16).set_train(), tensor([[1000], [-1000]])
    assert_close(layer(x), [[1], [-1]], np.float16)
    assert_close(layer.moving_variance, [1e6])


def test_norms_within_a_sample():
    x = randn(2, 4, 3, 3)
    assert_close(nn.LayerNorm([3])(Tensor(x)), standard(x, -1, 1e-7), atol=1e-5)
    assert_close(nn.InstanceNorm2d(4, gamma_init=2)(Tensor(x)), 2 * standard(x, (2, 3), 1e-5))
    assert_close(nn.GroupNorm(2, 4)(Tensor(x)), standard(x.reshape(2, 2, -1), 2, 1e-5).reshape(x.shape))
    assert_close(nn.LRN()(Tensor(x)), x / np.sqrt(1 + (x**2).sum(1, keepdims=True)))


def test_combined_layers():
    conv = nn.Conv2dBnAct(1, 1, 1, weight_init=1, has_bn=True, eps=1.0, activation="leakyrelu", alpha=0.5)
    assert_close(conv(tensor([[[[-2, 2]]]])), np.array([[[[-1, 2]]]]) / np.sqrt(2))
    assert conv.batchnorm.gamma.name == "batchnorm.gamma"
    assert_close(nn.DenseBnAct(1, 1, 1, 0, True, False, "relu")(tensor([[-2], [2]])), [[0], [2]])


@pytest.mark.parametrize("chosen", [None, "1.0"])
def test_unfold(chosen, release):
    release(chosen)
    y = nn.Unfold([1, 2, 2, 1], [1, 1, 1, 1], [1, 1, 1, 1])(tensor(np.arange(8).reshape(1, 2, 2, 2)))
    assert_close(y, np.reshape([0, 4, 1, 5, 2, 6, 3, 7], (1, 8, 1, 1)))


def test_resizing_float16_once_gave_float32(release):
    x = tensor([[[[0, 2]]]], np.float16)
    assert_close(nn.ResizeBilinear()(x, scale_factor=2), [[[[0, 1, 2, 2]] * 2]], np.float16)
    release("1.3")
    assert nn.ResizeBilinear()(x, (1, 3)).dtype == float32


def test_crop_and_differences():
    image = np.arange(16).reshape(1, 1, 4, 4)
    assert_close(nn.CentralCrop(0.5)(tensor(image)), [[[[5, 6], [9, 10]]]])
    down, right = nn.ImageGradients()(tensor(image[..., :2, :2]))
    assert_close(down, [[[[4, 4], [0, 0]]]])
    assert_close(right, [[[[1, 0], [1, 0]]]])


def similarities(x, y):
    def blur(z):
        return ndimage.gaussian_filter(z.astype(float), (0, 0, 1.5, 1.5), truncate=3.4)[..., 5:-5, 5:-5]

    a, b = blur(x), blur(y)
    structure = (2 * (blur(x * y) - a * b) + 9e-4) / (blur(x * x) - a * a + blur(y * y) - b * b + 9e-4)
    return (structure * (2 * a * b + 1e-4) / (a * a + b * b + 1e-4)).mean((2, 3)), structure.mean((2, 3))


def test_comparisons():
    x = np.abs(randn(2, 3, 24, 24))
    y = x + 0.3 * randn(2, 3, 24, 24, seed=1)
    whole, part = similarities(x, y)
    coarse, _ = similarities(*[z.reshape(2, 3, 12, 2, 12, 2).mean((3, 5)) for z in (x, y)])
    assert_close(nn.SSIM()(Tensor(x), Tensor(y)), whole.mean(1))
    assert_close(nn.MSSSIM(power_factors=(0.4, 0.6))(Tensor(x), Tensor(y)), (part**0.4 * coarse**0.6).mean(1))
    assert_close(nn.PSNR(10)(Tensor(x), Tensor(x + 1)), [20, 20])


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda: nn.Conv2d(3, 4, 3, group=2), "groups must divide"),
        (lambda: nn.Conv2d(3, 4, 3, padding=1), "padding must be 0"),
        (lambda: nn.Conv2d(3, 4, 3)(Tensor(randn(1, 2, 4, 4))), "2 input channels"),
        (lambda: nn.MaxPool2d(5)(Tensor(randn(1, 2, 4, 4))), "does not fit"),
        (lambda: nn.AvgPool2d((2, 2, 2)), "tuple of 2"),
        (lambda: nn.BatchNorm2d(3)(Tensor(randn(2, 3))), "rank"),
        (lambda: nn.GlobalBatchNorm(3), "do not divide"),
        (lambda: nn.SyncBatchNorm(3, process_groups=[[0, 1]]), "distinct ranks"),
        (lambda: nn.GroupNorm(2, 3), "groups must divide"),
        (lambda: nn.ResizeBilinear()(Tensor(randn(1, 1, 2, 2))), "exactly one"),
        (lambda: nn.AdaptiveAvgPool1d(4)(tensor(LINE)), "must divide"),
    ],
)
def test_misuse_names_its_cause(misuse, cause):
    with pytest.raises(ValueError, match=cause):
        misuse()
