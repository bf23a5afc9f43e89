"""Where `mindspore.numpy` is not NumPy."""

import numpy as np
import pytest

import msops as ms
import msops.numpy as mnp
from tests.helpers import assert_close, tensor

INTS, MATRIX = tensor([1, 2, 4], np.int32), tensor([[1, 2, 3], [4, 5, 6]])


@pytest.mark.parametrize(
    ("operands", "expected"),
    [
        ((mnp.int64, mnp.float16), mnp.float16),
        ((mnp.uint8, "INT8"), mnp.int16),
        (("uint", int), mnp.int64),
        ((mnp.uint64, "i2"), mnp.float64),
        ((True, np.uint16), mnp.uint16),
        ((INTS, 1.5), mnp.float32),
    ],
)
def test_promotion(operands, expected):
    assert mnp.result_type(*operands) is expected


@pytest.mark.parametrize(
    ("compute", "expected", "dtype"),
    [
        (lambda: mnp.mean(INTS), 2, np.int32),
        (lambda: mnp.maximum(INTS, 2.5), [2, 2, 4], np.int32),
        (lambda: mnp.add(tensor([1], np.float16), 1.0), [2], np.float32),
        (lambda: mnp.add(INTS, 1, dtype="float16"), [2, 3, 5], np.float16),
        (lambda: mnp.cos(tensor([0], np.int8)), [1], np.float16),
        (lambda: mnp.norm(tensor([300, 400], np.float16)), 500, np.float32),
        (lambda: mnp.asfarray(INTS, mnp.int8), [1, 2, 4], np.float32),
        (lambda: mnp.asarray([0.1], mnp.float64), [0.1], np.float64),
        (lambda: mnp.empty_like(INTS), [0, 0, 0], np.int32),
        (lambda: mnp.geomspace(1, 256, 5, dtype=int), [1, 4, 16, 64, 256], np.int32),
        (lambda: mnp.unique(tensor([3, 1, 3, 2])), [3, 1, 2], np.float32),
        (lambda: mnp.bincount([-1, 0, 2, 7], length=3), [2, 0, 1], np.float32),
        (lambda: mnp.ravel_multi_index([[1, 9], [2, -1]], (2, 3)), [5, 3], np.float32),
        (lambda: mnp.ravel_multi_index([[1, 9], [2, -1]], (2, 3), "wrap", "F"), [5, 5], np.float32),
        (lambda: mnp.unravel_index([99], (2, 3))[1], [2], np.int32),
        (lambda: mnp.piecewise(INTS, [INTS > 1, INTS > 2], [7, 8]), [0, 7, 7], np.int32),
        (lambda: mnp.hstack(MATRIX), [[1, 2, 3], [4, 5, 6]], np.float32),
        (lambda: mnp.indices((2, 1))[0], [[0], [1]], np.int32),
        (lambda: mnp.mgrid[0:2, 0:1:3j], np.mgrid[0:2, 0:1:3j], np.float32),
        (lambda: mnp.ogrid[0:2, 1:6:2][1], [[1, 3, 5]], np.int32),
    ],
)
def test_results(compute, expected, dtype):
    assert_close(compute(), expected, dtype)


@pytest.mark.parametrize(
    ("misuse", "error", "cause"),
    [
        (lambda: mnp.asarray({1}), TypeError, "a number, a list"),
        (lambda: mnp.asarray([[1], [2, 3]]), ValueError, "one length"),
        (lambda: mnp.zeros((2, -1)), ValueError, "negative"),
        (lambda: mnp.ones(2, "colour"), TypeError, "does not name a dtype"),
        (lambda: mnp.arange(0, 1, 0), ValueError, "For 'arange'"),
        (lambda: mnp.rand(2, dtype=mnp.int32), ValueError, "'dtype' must be"),
        (lambda: mnp.add(INTS, [1, 2]), ValueError, "do not broadcast"),
        (lambda: mnp.broadcast_to(MATRIX, (3,)), ValueError, "cannot grow"),
        (lambda: mnp.expand_dims(INTS, 3), ValueError, "For 'expand_dims'"),
        (lambda: mnp.flip(MATRIX, (0, -2)), ValueError, "twice"),
        (lambda: mnp.concatenate([]), ValueError, "at least one"),
        (lambda: mnp.split(INTS, 2), ValueError, "equal parts"),
        (lambda: mnp.where(INTS), TypeError, "both 'x' and 'y'"),
        (lambda: mnp.select([INTS], [INTS, INTS]), ValueError, "1 conditions for 2"),
        (lambda: mnp.choose(MATRIX, [1, 2]), ValueError, "integers"),
        (lambda: mnp.ravel_multi_index([[5]], 3, "raise"), ValueError, "outside"),
        (lambda: mnp.searchsorted([2, 3, 1], 2, sorter=[2, 0, 7]), IndexError, "from -3 to 2"),
        (lambda: mnp.pad(INTS, 1, "mirror"), ValueError, "'mode' must be"),
        (lambda: mnp.pad(INTS, (1, 2, 3)), ValueError, "'pad_width' must be"),
        (lambda: mnp.pad(INTS, 1, constant_value=2), TypeError, "constant_value"),
        (lambda: mnp.average(MATRIX, weights=INTS), TypeError, "'weights' must"),
        (lambda: mnp.norm(MATRIX, "nuc"), NotImplementedError, "ops.svd"),
        (lambda: mnp.matrix_power(MATRIX, 2), ValueError, "square"),
        (lambda: mnp.gradient(INTS, edge_order=2), NotImplementedError, "edge_order"),
        (lambda: mnp.cov(MATRIX, fweights=[1, 2]), RuntimeError, "vector of 3"),
        (lambda: mnp.histogram(INTS, range=(2, 1)), ValueError, "'range' must"),
    ],
)
def test_refusals(misuse, error, cause):
    with pytest.raises(error, match=cause):
        misuse()


def test_a_copy_is_independent_and_asarray_is_not_a_copy():
    x = tensor([1, 2])
    copied = mnp.array(x)
    copied[0] = 5
    assert_close(x, [1, 2])
    assert mnp.asarray(x) is x


def test_random_values_have_their_distribution():
    ms.set_seed(1)
    assert mnp.rand(4000).asnumpy().mean() == pytest.approx(0.5, abs=0.03)
    assert mnp.randn((40, 100), dtype="float64").asnumpy().std() == pytest.approx(1, abs=0.05)
    assert set(mnp.randint(2, 5, 100).asnumpy()) == {2, 3, 4}
    assert mnp.rand().shape == mnp.randint(3).shape == (1,)


@pytest.mark.parametrize("function", [mnp.gcd, mnp.lcm])
def test_a_fraction_has_no_divisors(function):
    with pytest.raises(ValueError, match="whole"):
        function(1.5, 3)


def test_a_vector_of_two_lies_in_the_plane():
    """NumPy 2.5 refuses it."""
    assert_close(mnp.cross(tensor([1, 2, 3]), tensor([4, 5])), [-15, 12, -3])
