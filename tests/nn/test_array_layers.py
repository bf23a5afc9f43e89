"""Embedding, padding and rearranging layers."""

import numpy as np
import pytest

from msops import ParameterTuple, RowTensor, nn, ops
from msops.core.settings.target import choose_release
from tests.helpers import assert_close, randn, tensor

TABLE = np.array([[3, 4], [-1, 0], [0, -2]], np.float32)


def ints(values):
    return tensor(values, np.int32)


def table_gradient(layer, *inputs):
    return ops.GradOperation(get_by_list=True)(layer, ParameterTuple(layer.trainable_params()))(*inputs)[0]


@pytest.mark.parametrize("use_one_hot", [False, True])
def test_embedding(use_one_hot):
    table = tensor(TABLE)
    layer = nn.Embedding(3, 2, use_one_hot, table, padding_idx=1)
    assert [weight.name for weight in layer.get_parameters()] == ["embedding_table"]
    assert_close(layer(ints([[0, 1, -1]])), [[[3, 4], [0, 0], [0, 0 if use_one_hot else -2]]])
    assert_close(table_gradient(layer, ints([1, 1, 2])), [[0, 0], [2, 2], [1, 1]])
    assert_close(table, TABLE)


def test_a_one_hot_embedding_gives_zeros_where_gather_would_refuse():
    choose_release("1.5")
    assert_close(nn.Embedding(3, 2, True, tensor(TABLE))(ints([-1, 2, 3])), [[0, 0], [0, -2], [0, 0]])


@pytest.mark.parametrize(("target", "sparse"), [("CPU", True), ("DEVICE", True), ("DEVICE", False)])
def test_lookup(target, sparse):
    layer = nn.EmbeddingLookup(3, 2, tensor(TABLE), target, sparse=sparse)
    gradient = table_gradient(layer, ints([[2, 0, 2]]))
    assert isinstance(gradient, RowTensor) == sparse
    assert_close(gradient.to_dense() if sparse else gradient, [[1, 1], [0, 0], [2, 2]])


def test_lookup_shortens_long_rows():
    assert_close(nn.EmbeddingLookup(3, 2, tensor(TABLE), max_norm=2.5)(ints([0, 1])), [[1.5, 2], [-1, 0]])


def test_lookup_without_a_table():
    assert_close(nn.EmbeddingLookup("DEVICE")(tensor(TABLE), ints([2])), [[0, -2]])


@pytest.mark.parametrize(
    ("operator", "expected"),
    [("SUM", [[1, 4], [0, -2]]), ("MEAN", [[1 / 3, 4 / 3], [0, -2]]), ("MAX", [[3, 4], [0, -2]])],
)
def test_fields(operator, expected):
    layer = nn.MultiFieldEmbeddingLookup(3, 2, 3, tensor(TABLE), operator=operator)
    inputs = ints([[0, 1, 2, 0]] * 2), tensor([[1, 2, 1, 0]] * 2), ints([[0, 0, 1, 1]] * 2)
    assert_close(layer(*inputs), [[*expected, [0, 0]]] * 2)


X = randn(2, 3, 4)


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (nn.Pad(((0, 0), (1, 0), (0, 2))), np.pad(X, ((0, 0), (1, 0), (0, 2)))),
        (nn.Pad(((0, 0), (1, 0), (0, 2)), "SYMMETRIC"), np.pad(X, ((0, 0), (1, 0), (0, 2)), "symmetric")),
        (nn.ConstantPad1d((-1, 2), 7), np.pad(X[..., 1:], ((0, 0), (0, 0), (0, 2)), constant_values=7)),
        (nn.ConstantPad3d(1, 0.5), np.pad(X, 1, constant_values=0.5)),
        (nn.ZeroPad2d((1, 0, 0, 2)), np.pad(X, ((0, 0), (0, 2), (1, 0)))),
        (nn.ReflectionPad2d((1, 0, 0, 2)), np.pad(X, ((0, 0), (0, 2), (1, 0)), "reflect")),
        (nn.Identity(), X),
        (nn.Unflatten(-1, (2, 2)), X.reshape(2, 3, 2, 2)),
        (nn.Roll((1, -1), (0, 2)), np.roll(X, (1, -1), (0, 2))),
        (nn.Tril(), np.tril(X)),
        (nn.Triu(), np.triu(X)),
        (nn.MatrixDiag(), X[..., None] * np.eye(4)),
        (nn.MatrixDiagPart(), X.diagonal(0, 1, 2)),
        (nn.TimeDistributed(nn.Tril(), 1), np.tril(X.swapaxes(0, 1)).swapaxes(0, 1)),
        (nn.TimeDistributed(ops.Neg(), 1, 0), -X),
        (nn.TimeDistributed(ops.Neg(), 2, 0), -X.swapaxes(1, 2)),
        (nn.TimeDistributed(ops.Neg(), 0, 2), -X.swapaxes(0, 1)),
    ],
)
def test_values(layer, expected):
    assert_close(layer(tensor(X)), expected)


def test_layers_with_other_inputs():
    assert_close(nn.OneHot(0, 2, 5, -1)(ints([1, 0, 2])), [[-1, 5, -1], [5, -1, -1]])
    assert_close(nn.MatrixSetDiag()(tensor(TABLE), tensor([7, 8])), [[7, 4], [-1, 8], [0, -2]])


@pytest.mark.parametrize(
    ("error", "misuse"),
    [
        (ValueError, lambda: nn.Embedding(3, 2, padding_idx=3)),
        (TypeError, lambda: nn.EmbeddingLookup(3)),
        (ValueError, lambda: nn.EmbeddingLookup(3, 2, sparse=False)),
        (TypeError, lambda: nn.MultiFieldEmbeddingLookup(3, 2, 1)(ints([[0]]), ints([[0]]), ints([[0]]))),
        (ValueError, lambda: nn.Pad(((0, 0),) * 5)),
        (ValueError, lambda: nn.ZeroPad2d((1, 2, 3))),
        (ValueError, lambda: nn.TimeDistributed(ops.ReduceSum(), 1, 0)(tensor(X))),
    ],
)
def test_refusals(error, misuse):
    with pytest.raises(error):
        misuse()
