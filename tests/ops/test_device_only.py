"""What the generated tests' small samples do not reach."""

import numpy as np
import pytest

from msops import ops
from msops.core.settings import context, target
from tests.helpers import assert_close, randn, tensor

LOWER = np.array([[2.0, 0], [1, 3]])


@pytest.mark.parametrize(
    "release, arguments, expected",
    [
        (None, (), LOWER.T),
        (None, (128,), np.linalg.inv(LOWER)[None]),
        ("1.0", (), np.linalg.inv(LOWER)),
        ("1.5", (), LOWER),
        ("1.5", (128,), LOWER[None]),
    ],
)
def test_the_meanings_of_cholesky(release, arguments, expected):
    target.choose_release(release)
    assert_close(ops.Cholesky(*arguments)(tensor(LOWER @ LOWER.T)), expected)


def test_only_the_block_that_is_not_definite_is_nan():
    assert_close(ops.CholeskyTrsm(1)(tensor([[4, 0], [0, -1]])), [[[0.5]], [[np.nan]]])


def test_ascend_drops_a_short_last_block():
    assert_close(ops.CusCholeskyTrsm()(tensor(4 * np.eye(260))), [np.eye(128) / 2] * 2)


def test_the_two_operators_named_im2col():
    x = tensor(randn(1, 2, 3, 3))
    assert ops.Im2Col(2)(x).shape == (1, 8, 2, 2)
    assert ops.Im2Col(kernel_size=2)(x).shape == ops.Im2Col(2, "valid")(x).shape == (2, 2, 2, 1, 2, 2)
    target.choose_release("1.3")
    assert ops.Im2Col(2)(x).shape == (2, 2, 2, 1, 2, 2)


def test_ascend_sums_the_correction_in_a_second_operator():
    context.set_context(device_target="Ascend")
    x = tensor([[1, 2], [3, 4]])
    _, shares = ops.CorrectionMulGrad()(x, x, tensor([1, 1]), tensor([1, 5]))
    assert_close(ops.CorrectionMulGradReduce()(shares), [5, 5])


def test_iou_as_a_function():
    assert_close(ops.iou(tensor([[0, 0, 1, 1]]), tensor([[1, 1, 2, 2]]), "iof"), [[0.25]])


def test_a_packed_scale():
    packed = tensor([0x3E800000], np.uint64)  # 0.25 as a float32
    assert_close(ops.Dequant()(tensor([[8]], np.int32), packed), [[2]], np.float16)


def test_a_crop_of_one_pixel_is_the_centre():
    image = tensor(np.arange(9).reshape(1, 3, 3, 1))
    assert_close(ops.CropAndResize()(image, tensor([[0, 0, 1, 0.5]]), tensor([0], np.int32), (1, 1)), [[[[3.5]]]])


@pytest.mark.parametrize(
    "call, error, cause",
    [
        (lambda: ops.IOU("giou"), KeyError, "mode"),
        (lambda: ops.NMSWithMask()(tensor(randn(2, 4))), ValueError, "5 columns"),
        (
            lambda: ops.ROIAlign(1, 1, 1.0)(tensor(randn(1, 1, 2, 2)), tensor([[1, 0, 0, 1, 1]])),
            ValueError,
            "name an image",
        ),
        (lambda: ops.DetTriangle()(tensor(LOWER.T)), RuntimeError, "lower triangular"),
        (
            lambda: ops.CusMatMulCubeDenseLeft()(tensor(randn(1, 1, 16, 16)), tensor(randn(17, 2))),
            ValueError,
            "cover 17",
        ),
    ],
)
def test_refusals(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
