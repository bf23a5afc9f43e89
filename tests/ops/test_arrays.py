"""What the generated tests do not reach: array functions, rare attributes, bad input, and the cost of an update."""

import tracemalloc

import numpy as np
import pytest

import msops as ms
from msops import Tensor, ops
from msops.compat import inner_ops
from msops.core.settings import target
from tests.helpers import assert_close, randn, tensor, weight

X = randn(2, 4)
BAND = [[0, 1, 0], [2, 0, 3], [0, 4, 0]]


def ints(values):
    return tensor(values, np.int32)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda x: ops.concat((x, x), 1), np.hstack([X, X])),
        (lambda x: ops.stack(ops.unstack(x), 1), X.T),
        (lambda x: ops.squeeze(ops.split(x, 0, 2)[1]), X[1]),
        (lambda x: ops.broadcast_to(x, (3, -1, 4)), [X] * 3),
        (lambda x: ops.narrow(x, -1, 1, 2), X[:, 1:3]),
        (lambda x: ops.repeat_elements(x, 2, 1), X.repeat(2, 1)),
        (lambda x: ops.repeat_elements(x, 2, -1), np.stack([X, X]).reshape(*X.shape[:-1], -1)),  # as 1.2 to 1.10
        (lambda x: ops.reverse_sequence(x, ints([4, 4]), 1), X[:, ::-1]),
        (lambda x: ops.space_to_batch_nd(x, 2, [[0, 0]]), np.vstack([X[:, ::2], X[:, 1::2]])),
        (lambda x: ops.batch_to_space_nd(x, [2], [[1, 0]]), [X.T.ravel()[1:]]),
        (lambda x: ops.pad(x, ((1, 0), (-1, -2))), [[0], [X[0, 1]], [X[1, 1]]]),
        (lambda x: ops.masked_fill(x, x < 0, 0), X.clip(0)),
        (lambda x: ops.max(x, 1)[1] - ops.min(x, 1)[1], np.ptp(X, 1)),
        (lambda x: ops.top_k(x, 4)[0], -np.sort(-X)),
        (lambda x: ops.inplace_sub(x, x[:1], 1), [X[0], X[1] - X[0]]),
        (lambda x: ops.index_fill(x, 0, ints([-1]), 7), [X[0], [7] * 4]),
        (lambda x: ops.StridedSlice(0, 0, 1, 2, 4)(x, (0, 0, -1), (0, 0, 0), (1, 1, 1)), X[..., None, -1]),
        (lambda x: ops.gather_nd(x, ints([[0, 4], [-1, 0], [1, 1]])), [0, 0, X[1, 1]]),
        (lambda x: ops.tensor_scatter_update(x, ints([[2], [-1]]), x), X),
        (lambda _: ops.arange(1, 2, 0.25), [1, 1.25, 1.5, 1.75]),
        (lambda _: ops.matrix_diag(tensor([[9, 1, 3], [0, 0, 0], [2, 4, 9]]), (-1, 1)), BAND),
        (lambda _: ops.matrix_diag(tensor([1, 2]), 1, 2, padding_value=9), [[9, 1, 9], [9, 9, 2]]),
    ],
)
def test_values(function, expected):
    assert_close(function(tensor(X)), expected)


def test_results_that_are_not_floats():
    assert_close(ops.sequence_mask(ints([1, 2])), [[1, 0], [1, 1]], bool)
    assert_close(ops.unique(ints([[5, 1], [1, 7]]))[1], [[0, 1], [1, 2]], np.int32)
    assert_close(ops.unique_consecutive(ints([5, 5, 1, 5]), return_counts=True)[1], [2, 1, 1], np.int32)


def test_the_gradient_of_unique_goes_to_the_first_of_equals():
    gradient = ops.GradOperation()(lambda x: ops.Unique()(x)[0] * tensor([2, 3]))
    assert_close(gradient(tensor([5, 5, 1, 5])), [2, 0, 3, 0])


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("name", ["ScatterAdd", "ScatterUpdate", "ScatterNdMax"])
def test_an_update_costs_its_rows(name, dtype):
    table, scatter = weight(np.zeros((20000, 16)), dtype=dtype), getattr(ops, name)()
    inputs = ints([[3], [7]] if "Nd" in name else [3, 7]), tensor(np.ones((2, 16)), dtype)
    scatter(table, *inputs)
    tracemalloc.start()
    scatter(table, *inputs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < table.nbytes / 10
    assert np.flatnonzero(table.asnumpy()[:, 0]).tolist() == [3, 7]


def test_a_refused_update_changes_nothing():
    table = weight(X)
    with pytest.raises(RuntimeError, match="from 0 to 1"):
        ops.scatter_add(table, ints([0, 2]), tensor(X))
    assert_close(table, X)


def test_a_stack_gives_back_the_last_first():
    inner_ops.StackInit(2)()
    for value in 1, 2:
        inner_ops.StackPush(2)(tensor([value]))
    assert [float(inner_ops.StackPop(2)()) for _ in range(2)] == [2, 1]
    with pytest.raises(RuntimeError, match="empty"):
        inner_ops.StackPop(2)()
    inner_ops.StackDestroy(2)()
    with pytest.raises(RuntimeError, match="no stack"):
        inner_ops.StackPush(2)(tensor([0]))


@pytest.mark.parametrize(
    ("error", "cause", "misuse"),
    [
        (ValueError, "does not fit", lambda x: ops.slice(x, (0, 2), (1, 3))),
        (ValueError, "stride cannot be 0", lambda x: ops.strided_slice(x, (0,), (1,), (0,))),
        (ValueError, "power of 2", lambda _: ops.StridedSlice(ellipsis_mask=3)),
        (ValueError, "negative", lambda x: ops.Pad(((0, 0), (-1, 0)))(x)),
        (ValueError, "too small", lambda x: ops.mirror_pad(x, ints([[2, 0], [0, 0]]), "REFLECT")),
        (ValueError, "each of the 2 axes", lambda x: ops.tile(x, (2,))),
        (ValueError, "cannot exceed", lambda x: ops.top_k(x, 5)),
        (ValueError, "twice", lambda x: ops.ReverseV2((0, -2))(x)),
        (ValueError, "must ascend", lambda x: ops.SegmentSum()(x, ints([1, 0]))),
        (ValueError, "cannot be cut", lambda x: ops.SplitV([1, 2], 1, 2)(x)),
        (ValueError, "multiples of 3", lambda x: ops.SpaceToDepth(3)(x[None, None])),
        (ValueError, "lacks some", lambda x: ops.matrix_diag_part(x, -2)),
        (RuntimeError, "an index must be", lambda x: ops.gather_d(x, 0, ints([[2]]))),
        (RuntimeError, "maxlen", lambda _: ops.Range(2)(ints(0), ints(3), ints(1))),
        (TypeError, "all ints or all floats", lambda _: ops.tuple_to_array((1, 2.0))),
        (TypeError, "output_type", lambda _: ops.Argmax(0, ms.float32)),
    ],
)
def test_refusals(error, cause, misuse):
    with pytest.raises(error, match=cause):
        misuse(tensor(X))


def test_a_dropout_mask_takes_its_probability_from_a_vector_of_one():
    assert ops.DropoutGenMask()((2, 4), tensor([1])).asnumpy()[0] == 255


def test_a_vector_of_one_can_be_assigned_to_one_place():
    def assigned(x, value):
        x[1] = value
        return x * x

    dx, dvalue = ops.grad(assigned, (0, 1))(tensor([1, 2]), tensor([3]))
    assert_close(dx, [2, 0])
    assert_close(dvalue, [6])


def test_a_list_that_selects_nothing_cannot_be_read_with():
    with pytest.raises(IndexError, match="select nothing"):
        tensor([1, 2])[[False, False]]


def test_the_second_seed_overrides_the_first():
    first, same, other = (ops.UniformReal(*seeds)((4,)).asnumpy() for seeds in [(3, 7), (0, 7), (3, 0)])
    assert (first == same).all() and (first != other).all()


def test_a_dropped_segment_has_no_gradient_where_gather_checks_its_indices(pynative):
    target.choose_release("1.5")
    ids = Tensor(np.int32([-1, 1, 5]))
    gradient = ops.GradOperation()(lambda x: ops.UnsortedSegmentSum()(x, ids, 2))(Tensor(np.ones(3, np.float32)))
    np.testing.assert_array_equal(gradient.asnumpy(), [0, 1, 0])


def test_the_mean_of_int64_is_exact():
    x = Tensor(np.int64([[2**63 - 1, 2**63 - 3], [-(2**53) - 1, -(2**53) - 2]]))
    assert ops.ReduceMean()(x, 1).asnumpy().tolist() == [2**63 - 2, -(2**53) - 1]
