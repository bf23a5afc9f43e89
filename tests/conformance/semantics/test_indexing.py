"""Indexing, gathering and scattering, where NumPy has other conventions."""

import numpy as np
from common import check, parameter, tensor
from mindspore import ops


def indices(values):
    return tensor(values, np.int32)


def test_integer_tensors_index_like_numpy_arrays():
    array = np.arange(6).reshape(2, 3)
    x, order = tensor(array), indices([1, 0])
    check(x[order], array[[1, 0]])
    check(x[order, order], [4, 0])
    check(x[:, order], array[:, [1, 0]])
    check(x[indices([-1])], array[[-1]])


def test_gather_gives_zeros_for_an_index_past_the_end():
    check(ops.Gather()(tensor([[1, 2], [3, 4]]), indices([0, 2]), 0), [[1, 2], [0, 0]])


def test_one_hot_gives_an_all_off_row_for_an_index_out_of_range():
    check(ops.OneHot()(indices([-1, 3, 1]), 3, tensor(1), tensor(0)), [[0, 0, 0], [0, 0, 0], [0, 1, 0]])


def test_unsorted_segment_sum_drops_negative_segments():
    check(ops.UnsortedSegmentSum()(tensor([1, 2, 4, 8]), indices([0, -1, 0, 1]), 2), [5, 8])


def test_scatter_arithmetic_applies_every_duplicate_index():
    for scatter, expected in [(ops.ScatterAdd, [6, 1, 6]), (ops.ScatterSub, [-4, 1, -4]), (ops.ScatterMul, [6, 1, 5])]:
        target = parameter([1, 1, 1])
        scatter()(target, indices([0, 0, 2]), tensor([2, 3, 5]))
        check(target, expected)


def test_argmax_defaults_to_the_last_axis_and_returns_the_first_winner_as_int32():
    check(ops.Argmax()(tensor([[1, 5, 5], [7, 2, 7]])), [1, 0], np.int32)
