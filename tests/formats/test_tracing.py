"""What the one tracer promises for both formats."""

import numpy as np
import pytest

import msops as ms
import msops.numpy as mnp
from msops import nn, ops
from msops.formats.tracing import ExportError
from tests.formats.exported import FORMATS, Apply, arrays, assert_agree, exported
from tests.helpers import randn, tensor, weight

pytestmark = pytest.mark.parametrize("file_format", FORMATS)
TABLE = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def assigned(x, index, value):
    x = x * 1
    x[index] = value
    return x


def put_into_a_constant(x, i):
    zeros = ops.zeros((3,), ms.float32)
    zeros[i[:1]] = x.sum()
    return zeros


def in_numpy(index, value):
    changed = TABLE.copy()
    changed[index] = value
    return changed


PLACES = np.array([2, -2])
INDEXED = {
    "take": (lambda x, i: x.take(i), TABLE.take(PLACES)),
    "take, wrapped": (lambda x, i: x.take(i * 5, 1, "wrap"), TABLE.take(PLACES * 5, 1, mode="wrap")),
    "choose": (lambda x, i: abs(i - 1).choose(x[0].T[:, :2]), np.array([1, 7], np.float32)),
    "searchsorted": (lambda x, i: x[0, 0].searchsorted(i), np.array([2, 0], np.int32)),
    "among slices": (lambda x, i: x[::-1, i, 1:], TABLE[::-1, PLACES, 1:]),
    "apart": (lambda x, i: x[1, ::2, None, i], TABLE[1, ::2, None, PLACES]),
    "assigned": (lambda x, i: assigned(x, (..., i), 7), in_numpy((..., PLACES), 7)),
    "a block": (lambda x, i: assigned(x, (-1, slice(1, 2), slice(1, 3)), i), in_numpy(np.s_[-1, 1:2, 1:3], PLACES)),
    "in a constant": (put_into_a_constant, np.array([0, 0, 276], np.float32)),
    "labels": (lambda x, i: nn.NLLLoss(reduction="none")(x[:, 0], i % 4), np.array([-2, -14], np.float32)),
    "Tensor()": (lambda x, i: ms.Tensor(i, ms.float32), PLACES.astype(np.float32)),
}


@pytest.mark.parametrize("function, expected", INDEXED.values(), ids=INDEXED)
def test_integer_inputs_stay_inputs(function, expected, tmp_path, file_format, pynative):
    run = exported(function, [tensor(0 * TABLE), tensor([0, 0], np.int32)], tmp_path, file_format)
    assert_agree(run(tensor(TABLE), tensor(PLACES, np.int32)), [expected])


def test_the_lengths_of_sequences_stay_an_input(tmp_path, file_format):
    net, (x, h) = nn.GRU(2, 3, bidirectional=True), (tensor(randn(4, 2, 2)), tensor(randn(2, 2, 3)))
    run = exported(net, [x, h, tensor([4, 4], np.int32)], tmp_path, file_format)
    found = run(x, h, tensor([1, 3], np.int32))
    assert not found[0][1:, 0].any() and found[0][:3, 1].all()
    assert_agree(found, arrays(net(x, h, tensor([1, 3], np.int32))))


def test_batch_statistics_are_those_of_each_batch(tmp_path, file_format):
    net, x = nn.BatchNorm2d(2, eps=0.5, use_batch_statistics=True), randn(3, 2, 2, 2)
    run = exported(net, [tensor(0 * x + 1)], tmp_path, file_format)
    axes = {"axis": (0, 2, 3), "keepdims": True}
    assert_agree(run(tensor(x)), [(x - x.mean(**axes)) / np.sqrt(x.var(**axes) + 0.5)])
    assert not net.moving_mean.asnumpy().any()


def test_a_gradient_inside_the_network_is_exported_too(tmp_path, file_format):
    slope, x = ops.GradOperation()(lambda x: ops.tanh(x) * x), np.array([0.5, -2], np.float32)
    found = exported(slope, [tensor([1, 1])], tmp_path, file_format)(tensor(x))
    assert_agree(found, [np.tanh(x) + x / np.cosh(x) ** 2])


@pytest.mark.parametrize(
    "function, cause",
    [
        (lambda x: x * 2 if x.sum() > 0 else x, "if x.sum() > 0"),
        (lambda x: x[int(x[0]) :], "int(x[0])"),
        (lambda x: x[x.astype("int32")[0] :], 'x.astype("int32")[0]'),
        (lambda x: ms.Tensor(x.asnumpy() > 0), "x.asnumpy()"),
        (lambda x: x + np.max(x), "np.max(x)"),
        (lambda x: ms.Tensor([x[0], x[1]]), "ms.Tensor([x[0], x[1]])"),
        (lambda x: ops.sequence_mask(x.astype("int32")), "sequence_mask"),
        (lambda x: ops.reshape(x, x[:1].astype("int32") * 3), "'shape' depends on an input"),
        (lambda x: ops.masked_select(x, x > 0).mean(), "operator MaskedSelect"),
        (lambda x: x + float(np.random.rand()), "changes from call to call"),
    ],
)
def test_any_other_look_at_an_input_is_refused(function, cause, tmp_path, file_format, pynative):
    with pytest.raises(ExportError) as caught:
        exported(function, [tensor([1, 1, 1])], tmp_path, file_format)
    assert cause in str(caught.value)
    assert not list(tmp_path.iterdir())


class Remembering(nn.Cell):
    def __init__(self, step):
        super().__init__()
        self.total, self.last, self.step = weight([1, 2]), tensor([0, 0]), step

    def construct(self, x):
        return self.step(self, x)


def with_the_last(cell, x):
    cell.last = cell.last + x
    return cell.last


def by_assignment(cell, x):
    cell.total = cell.total + x
    return cell.total


@pytest.mark.parametrize("step", [with_the_last, by_assignment, lambda cell, x: ops.assign_add(cell.total, x)])
def test_a_network_with_a_memory_is_refused_and_keeps_its_weights(step, tmp_path, file_format, pynative):
    net = Remembering(step)
    with pytest.raises(ExportError):
        exported(net, [tensor([1, 1])], tmp_path, file_format)
    assert net.total.asnumpy().tolist() == [1, 2]


def test_what_a_network_keeps_of_the_trace_is_a_plain_tensor(tmp_path, file_format, pynative):
    kept = []
    exported(lambda x: kept.append(x + 1) or x, [tensor([1, 2])], tmp_path, file_format)
    assert (kept[0] * 2).asnumpy().tolist() == [4, 6]


def varying(*shape):
    return ms.Tensor(shape=shape, dtype=ms.float32)


def test_a_batch_may_vary(tmp_path, file_format):
    layers = [nn.Conv2d(1, 2, 3, 2), nn.Flatten(), nn.Dense(8, 3), Apply(lambda y: y.view(y.shape[0], 1, 3)[..., 1:])]
    net = nn.SequentialCell(layers)
    run = exported(net, [varying(None, 1, 4, 4)], tmp_path, file_format)
    for x in (tensor(randn(batch, 1, 4, 4)) for batch in (1, 11)):
        assert_agree(run(x), arrays(net(x)))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x * 2 if x.shape[0] > 100 else x,
        lambda x: x * ((len(x.shape) + x.shape[0]) // 100),
        lambda x: x[:100].reshape(-1),
        lambda x: ops.AvgPool(2, (2, 1), "same")(x[None, None]),
        lambda x: x[::64] / x[::64].shape[0],
        lambda x: x * (len(x) > 100),
        lambda x: x * (x.size > 1000),
        lambda x: x * (float(x.shape[0]) > 100),
        lambda x: x * (x.shape[0] * 0.5 > 100),
        lambda x: x * (0.5 * x.shape[0] > 100),
        lambda x: x * (0 < x.shape[0] / 2.0 < 100),
        lambda x: x * (x.shape[0] ** 2 > 1000),
        lambda x: x * bool(np.prod(x.shape) > 1000),
        lambda x: x * min(2.0 * x.shape[0], 100),
        lambda x: x * int(0.01 * x.shape[0]),
        lambda x: sum(row for row in x),
        lambda x: x * mnp.linspace(0, 1, x.shape[0])[:, None],
    ],
)
def test_what_cannot_follow_a_batch_that_varies_is_refused(function, tmp_path, file_format):
    with pytest.raises(ExportError, match="vary|varies"):
        exported(function, [varying(None, 2)], tmp_path, file_format)
