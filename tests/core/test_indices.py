"""Tensor indexing, where it is not NumPy's. The cases were run on MindSpore 1.10.0."""

import numpy as np
import pytest

from msops import Tensor, ops
from tests.helpers import assert_close, tensor

VALUES = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def test_a_nested_list_is_a_tuple():
    x = Tensor(VALUES)
    assert_close(x[[[0, 1], [1, 2]]], VALUES[[0, 1], [1, 2]])
    assert_close(x[[0, slice(None)]], VALUES[0])
    assert_close(x[[1, 0]], VALUES[::-1])
    x[[[0], [1]]] = -1
    assert np.argwhere(x.asnumpy()[..., 0] < 0).tolist() == [[0, 1]]


def test_a_lone_index_tensor_gathers():
    index = tensor([-1, 5, 1], np.int32)
    assert_close(Tensor(VALUES)[index], [VALUES[1], 0 * VALUES[0], VALUES[1]])
    assert_close(ops.GradOperation()(lambda x: x[index])(tensor([3, 4])), [0, 1])  # as 1.5.2 and 1.10.0 gave


@pytest.mark.parametrize("index", [False, [], (0, []), 5, 1.0, (0, 0, 0, 0), tensor([1, 0], bool), tensor([0])])
def test_what_cannot_be_read(index):
    with pytest.raises(IndexError):
        Tensor(VALUES)[index]


def test_assignment_under_a_mask():
    x = Tensor(VALUES)
    x[x > 5] = 0
    assert_close(x, VALUES * (VALUES <= 5))
    with pytest.raises(ValueError, match="mask"):
        x[tensor([1, 0], bool)] = 0
    with pytest.raises(ValueError, match="only numbers"):
        x[0] = None
