import numpy as np
import pytest

import msops as ms
from msops.dataset import transforms as t
from msops.dataset.transforms import c_transforms, py_transforms


@pytest.mark.parametrize(
    ("transform", "given", "expected"),
    [
        (t.TypeCast(ms.int32), [1.9, -1.9], [1, -1]),
        (t.OneHot(3), [2], [0, 0, 1]),
        (t.OneHot(2, 0.5), [0, 1], [[0.75, 0.25], [0.25, 0.75]]),
        (py_transforms.OneHotOp(2), [1], [[0, 1]]),
        (t.Fill("long"), ["a", "b"], ["long", "long"]),
        (t.Slice(-1, [0, 2]), [[1, 2, 3], [4, 5, 6]], [[4, 6]]),
        (t.Slice(None, slice(None, None, -1)), [[1, 2]], [[2, 1]]),
        (t.Mask(t.Relational.GE, 2, ms.int8), [1, 2, 3], [0, 1, 1]),
        (t.PadEnd([None, 3], 9), [[1, 2]], [[1, 2, 9]]),
        (t.PadEnd([2], "pad"), ["a"], ["a", "pad"]),
        (t.Concatenate(0, np.array([0]), np.array([9])), [5], [0, 5, 9]),
        (c_transforms.Compose([t.Duplicate(), t.Concatenate()]), [1, 2], [1, 2, 1, 2]),
        (t.RandomApply([t.Fill(0)], 1), [4], [0]),
        (t.RandomApply([t.Fill(0)], 0), [4], [4]),
    ],
)
def test_values(transform, given, expected):
    assert transform(np.array(given)).tolist() == expected


def test_unique_keeps_the_order_of_appearance():
    assert [part.tolist() for part in t.Unique()([7, 3, 7, 5])] == [[7, 3, 5], [0, 1, 0, 2], [2, 1, 1]]


def test_random_order_tries_both_orders():
    either = t.RandomOrder([lambda x: x + 1, lambda x: x * 2])
    assert {either(1) for _ in range(30)} == {3, 4}


def test_the_python_compose_returns_a_tuple():
    assert py_transforms.Compose([abs])(-2) == (2,)


@pytest.mark.parametrize(
    ("transform", "given"),
    [(t.OneHot(3), 3), (t.OneHot(3), 1.0), (t.Fill("a"), [1]), (t.Slice(2), [1]), (t.Concatenate(), [[1]])],
)
def test_unfit_columns_are_refused(transform, given):
    with pytest.raises(RuntimeError):
        transform(given)
