"""Reading and writing parts of a tensor: the values are NumPy's, and no step costs the whole tensor."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices

import msops as ms
from msops import nn, ops
from msops.core.state import observing
from msops.core.tensor import map_tensors
from tests.helpers import assert_close, tensor

grad = ops.GradOperation()
X = np.arange(400.0).reshape(100, 4)


@pytest.mark.parametrize(
    "index", [3, (slice(2, 4), None), (5, tensor([1, 1, 2], np.int32)), tensor([7, 7, 99], np.int32)], ids=range(4)
)
def test_parts_add_up_and_leave_a_shared_gradient_alone(index, pynative):
    def function(x, y):
        return x[index] * 2, x[index], x + y

    plain = map_tensors(ms.Tensor.asnumpy, index)
    expected, sens = np.ones_like(X), tuple(tensor(np.ones(shape)) for shape in (X[plain].shape,) * 2 + (X.shape,))
    np.add.at(expected, plain, 3)
    dx, dy = ops.GradOperation(get_all=True, sens_param=True)(function)(tensor(X), tensor(X), sens)
    assert_close(dx, expected)
    for untouched in dy, sens[2]:
        assert_close(untouched, np.ones_like(X))


class Powers(nn.Cell):
    """x + x² + ... + x¹⁰, with each term made from the row before."""

    def construct(self, x):
        out = ops.ones((11, 1), ms.float32)
        before = out
        for t in range(1, 11):
            out[t] = out[t - 1] * x
        return out[1:].sum(), before


def test_two_orders_of_gradient_through_rows_written_in_place(both_modes):
    net, n = Powers(), np.arange(1, 11)
    first = grad(lambda x: net(x)[0])
    assert_close(first(tensor([0.5])), [sum(n * 0.5 ** (n - 1))])
    assert_close(grad(first)(tensor([0.5])), [sum(n * (n - 1) * 0.5 ** (n - 2))])


def test_a_write_reaches_nothing_that_only_read_the_tensor():
    x = tensor(X)
    row, half, reshaped = x[0], x[:50], x.reshape(-1)
    x[0] = -1
    assert [seen.asnumpy().flat[1] for seen in (x, row, half, reshaped)] == [-1, 1, 1, 1]


@settings(max_examples=60)
@given(data=st.data())
def test_a_write_to_a_slice_of_slices_reaches_those_that_live(data):
    arrays = [np.arange(120.0).reshape(4, 5, 6)]
    tensors = [tensor(arrays[0])]
    for _ in range(4):
        index = data.draw(basic_indices(arrays[-1].shape, allow_newaxis=True))
        parts = index if isinstance(index, tuple) else (index,)
        if (view := arrays[-1][parts if ... in parts else (*parts, ...)]).size:
            arrays.append(view)
            tensors.append(tensors[-1][index])
    kept = [0, *(n for n in range(1, len(arrays)) if data.draw(st.booleans())), -1]
    arrays, tensors = [arrays[n] for n in kept], [tensors[n] for n in kept]
    arrays[-1][...] = values = -np.arange(arrays[-1].size).reshape(arrays[-1].shape)
    tensors[-1][...] = tensor(values)
    for found, expected in zip(tensors, arrays):
        assert_close(found, expected)


def test_a_long_chain_of_slices():
    rest = whole = tensor(np.arange(2002))
    for _ in range(2000):
        rest = rest[1:]
    rest[0] = -1
    assert_close(whole[-3:], [1999, -1, 2001])


@pytest.mark.parametrize("axis", [0, 1])
def test_tensors_that_grew_from_one_keep_their_own_values(axis):
    def grown(x, value):
        return ops.Concat(axis)((x, tensor(np.full((1, 2) if axis == 0 else (2, 1), value))))

    x = tensor(np.zeros((70, 2) if axis == 0 else (2, 70)))
    for value in range(30):
        x = grown(x, value)
    first, second = grown(x, -1), grown(x, -2)
    x[...] = 9
    for found, last in (first, -1), (second, -2):
        assert_close(found[0] if axis else found[:, 0], [0] * 70 + [*range(30), last])


def test_no_step_of_a_loop_copies_the_tensor(both_modes):
    class Net(nn.Cell):
        def construct(self, x):
            out = ops.zeros_like(x)
            for t in range(1, 20):
                out[t] = out[t - 1] * x[t]
            return out

    x, net = tensor(np.ones((20, 2**14))), Net()
    grad(net)(x)
    tracemalloc.start()
    grad(net)(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * x.nbytes  # a copy kept for each step would be 20


def test_many_sparse_gradients_add_up():
    rows = [ms.RowTensor(tensor([n % 3], np.int32), tensor([[n]]), (3, 1)) for n in range(6)]
    left = rows[0] + rows[1] + rows[2]
    assert_close(left.indices, [0, 1, 2], np.int32)
    assert_close((left + (rows[3] + rows[4] + rows[5])).to_dense(), [[3], [5], [7]])


def test_the_gradient_of_rows_written_in_a_loop_copies_the_whole_only_a_few_times():
    def fill(x):
        out = ops.zeros_like(x)
        for t in range(1, len(x)):
            out[t] = out[t - 1] * x[t]
        return out

    def note_copies(primitive, inputs, proceed):
        copies.append(primitive.name == "SetItem" and not primitive.overwrites)
        return proceed()

    copies = []
    with observing(note_copies):
        ops.GradOperation()(fill)(ops.ones((200, 2), ms.float32))
    assert sum(copies) < 10
