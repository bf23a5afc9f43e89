"""Tensor's methods, against NumPy's of the same name."""

import numpy as np
import pytest

import msops as ms
from msops import ops
from msops.ops import methods
from tests.helpers import assert_close, randn, tensor

X = randn(2, 3, 4)


@pytest.mark.parametrize("name", dir(methods))
def test_every_listed_method_has_a_function(name):
    assert callable(getattr(tensor(X), name))


@pytest.mark.parametrize(
    "name, args, kwargs",
    [
        ("sum", [(0, -1)], {"keepdims": True, "initial": 2}),
        ("max", [], {}),
        ("max", [1], {"initial": 0.5}),
        ("min", [-1], {"keepdims": True}),
        ("var", [(0, 2)], {"ddof": 1}),
        ("std", [], {}),
        ("mean", [1], {}),
        ("prod", [2], {}),
        ("cumsum", [], {}),
        ("cumsum", [-2], {}),
        ("diagonal", [1, 2, 1], {}),
        ("diagonal", [-5], {}),
        ("trace", [-1, 1, 2], {}),
        ("repeat", [2], {}),
        ("repeat", [[2, 0, 1], 1], {}),
        ("clip", [-0.5, None], {}),
        ("clip", [1, -1], {}),
        ("flatten", ["F"], {}),
        ("swapaxes", [0, -1], {}),
    ],
)
def test_agrees_with_numpy(name, args, kwargs):
    assert_close(getattr(tensor(X), name)(*args, **kwargs), getattr(X, name)(*args, **kwargs))


def test_masked_extremes():
    mask = X > 0
    assert_close(tensor(X).min(1, initial=9, where=tensor(mask, bool)), X.min(1, initial=9, where=mask))
    assert_close(tensor(X).ptp(0), np.ptp(X, 0))


def test_places_are_int32():
    assert_close(tensor(X).argmax(), X.argmax(), np.int32)
    assert_close(tensor(X).argmin(1), X.argmin(1), np.int32)
    assert_close(tensor([3, 1, 2]).searchsorted([2, 5], "right", sorter=[1, 2, 0]), [2, 3], np.int32)


def test_short_integers_are_summed_in_wider_ones():
    x = tensor([100, 100], np.int8)
    assert_close(x.cumsum(), [100, 200], np.int32)
    assert_close(x.sum(dtype=ms.int32), 200, np.int32)


def test_take_and_choose():
    x, places = tensor([10, 20, 30]), tensor([-4, -1, 4], np.int32)
    assert_close(x.take(places), [10, 30, 30])
    assert_close(x.take(places, mode="wrap"), [30, 30, 20])
    assert_close(tensor([1, -1, 5], np.int32).choose([x, -x]), [-10, 20, -30])


def test_methods_that_seem_to_write_return_a_copy():
    x = tensor([[1, 2], [3, 4]])
    assert_close(x.itemset(2, 9), [[1, 2], [9, 4]])
    assert_close(x.itemset((0, 1), 9), [[1, 9], [3, 4]])
    assert_close(x.fill(7), [[7, 7], [7, 7]])
    assert_close(x.resize(5), [1, 2, 3, 4, 0])
    assert_close(x.resize((1, 3)), [[1, 2, 3]])
    assert_close(x, [[1, 2], [3, 4]])


def test_item_is_a_tensor():
    assert_close(tensor(X).item(5), X.item(5))
    assert_close(tensor(X).item((1, 2, 3)), X[1, 2, 3])
    assert_close(tensor([4]).item(), 4)


def test_gradient_passes_through_methods():
    gradient = ops.GradOperation()(lambda x: x.repeat(2, 0).trace() + x.max())(tensor([[1, 2], [4, 3]]))
    assert_close(gradient, [[1, 1], [1, 0]])


def test_numpy_reduces_a_tensor():
    assert np.all(tensor([1, 2]) > 0) and np.sum(tensor([1, 2])) == 3 and np.mean(tensor([1, 2])) == 1.5


@pytest.mark.parametrize(
    "misuse, error, cause",
    [
        (lambda x: x.sum((1, -2)), ValueError, "twice"),
        (lambda x: x.max(where=x > 0), ValueError, "initial"),
        (lambda x: x[:0].max(), ValueError, "empty"),
        (lambda x: x.var(ddof=0.5), TypeError, "ddof"),
        (lambda x: x.view(), ValueError, "sides"),
        (lambda x: x.repeat([1, 2], 1), ValueError, "1 or 3"),
        (lambda x: x.item(), ValueError, "needs an index"),
        (lambda x: x.item(0.5), TypeError, "ints"),
        (lambda x: x.itemset((0, 0), 1), IndexError, "3 parts"),
        (lambda x: x.clip(None, None), ValueError, "xmin"),
        (lambda x: x.diagonal(0, 1, -2), ValueError, "differ"),
        (lambda x: x.take(tensor([24], np.int32), mode="raise"), IndexError, "23"),
        (lambda x: x.astype("int32").fill(None), TypeError, "NaN"),
    ],
)
def test_misuse(misuse, error, cause):
    with pytest.raises(error, match=cause):
        misuse(tensor(X))


@pytest.mark.parametrize(
    ("named", "dtype"),  # as 1.2.1, 1.5.2 and 1.10.0 gave
    [(int, np.int64), ("int", np.int64), ("uint", np.uint64), (float, np.float64), ("Float32", np.float32)],
)
def test_a_python_type_has_64_bits(named, dtype):
    assert_close(tensor([1, 2], np.float16).astype(named), [1, 2], dtype)
