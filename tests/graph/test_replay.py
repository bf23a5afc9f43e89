"""A graph's later calls repeat its operators without its Python. They must give what the Python gives."""

import ast
import sys
import traceback
from pathlib import Path

import numpy as np
import pytest

import msops
from msops import Parameter, Tensor, context, nn, ops
from msops.core.state import observing
from msops.core.tensor import tensors_in
from msops.graph import replay
from tests.helpers import assert_close, randn, tensor
from tests.pieces import in_tiny_pieces

CALLS = 6
OUTSIDE_GRAPHS = {"cli", "core", "dataset", "explain", "formats", "graph", "testing"}
pytestmark = pytest.mark.skipif(sys.gettrace() is not None, reason="a tracer, such as coverage's, gets the Python")


@pytest.fixture(autouse=True)
def replays(monkeypatch):
    """Counts the runs of programs."""
    context.set_context(mode=context.GRAPH_MODE)
    runs, run = [], replay.Program.run
    monkeypatch.setattr(replay.Program, "run", lambda self, inputs: runs.append(self) or run(self, inputs))
    return runs


class Running(nn.Cell):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def construct(self, *inputs):
        return self.function(*inputs)


class Tagger(nn.Cell):
    def __init__(self):
        super().__init__()
        self.embed, self.step, self.norm = nn.Embedding(400, 4), nn.Dense(8, 4), nn.BatchNorm1d(4)
        self.drop, self.out = nn.Dropout(0.8), nn.Dense(4, 3)

    def construct(self, words):
        x = self.embed(words)
        states = ops.zeros_like(x)
        state = states[:, 0]
        for t in range(x.shape[1]):
            state = ops.tanh(self.step(ops.concat((x[:, t], state), 1)))
            states[:, t] = state * 0.5
        return self.out(self.drop(self.norm(states.sum(1))))


def trained(optimizer, precision):
    msops.set_seed(3)
    net = Tagger().to_float(precision)
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    step = nn.TrainOneStepCell(nn.WithLossCell(net, loss), optimizer(net.trainable_params())).set_train()
    draws = np.random.default_rng(0)
    batches = [(draws.integers(0, 9, (5, 3)), draws.integers(0, 3, 5)) for _ in range(CALLS)]
    losses = [step(*[Tensor(x, msops.int32) for x in batch]) for batch in batches]
    return [x.asnumpy() for x in (*losses, *step.get_parameters())]


@pytest.mark.parametrize("precision", [msops.float32, msops.float16], ids=str)
@pytest.mark.parametrize(
    "optimizer",
    [
        lambda weights: nn.Adam(weights, 0.1, weight_decay=0.1),
        lambda weights: nn.Momentum(weights, [0.3, 0.1] * 3, 0.9),
        lambda weights: nn.AdamWeightDecay(weights, 0.1, weight_decay=0.1),
        lambda weights: nn.Lamb(weights, 0.1, weight_decay=0.1),
    ],
)
def test_training_gives_the_bits_that_python_gives(optimizer, precision, replays):
    with observing(lambda primitive, inputs, proceed: proceed()):
        expected = trained(optimizer, precision)
    assert not replays
    for ours, theirs in zip(trained(optimizer, precision), expected):
        np.testing.assert_array_equal(ours, theirs)
    assert len(replays) == CALLS - 3


@pytest.mark.parametrize("device", ["GPU", "Ascend"])
@pytest.mark.parametrize("scale", [1e-6, 1, 2e4], ids=["tiny", "plain", "overflowing"])
def test_float16_between_kernels_is_rounded_as_ever(scale, device, replays):
    def function(single):
        x = ops.cast(single, msops.float16) * 1.1
        rows = ops.transpose(x + x, (1, 0, 2)).reshape(5, -1)
        square, (left, right) = ops.MatMul(transpose_b=True)(rows, rows), ops.Split(1, 2)(rows / 3)
        normal = ops.LayerNorm(1, 1)(left, left[0], right[0])
        return (
            square,
            *normal,
            ops.addn([left, right, ops.relu(left)]),
            ops.cast(rows * -1e-3, x.dtype).astype("float32"),
        )

    context.set_context(device_target=device)
    net = Running(function)
    with in_tiny_pieces(50):
        for seed in range(CALLS):
            single = Tensor(randn(4, 5, 6, seed=seed) * np.float32(scale))
            with observing(lambda primitive, inputs, proceed: proceed()):
                expected = net(single)
            for ours, theirs in zip(net(single), expected):
                assert ours.dtype == theirs.dtype and ours.asnumpy().tobytes() == theirs.asnumpy().tobytes()
    assert replays


def test_inputs_that_once_were_one_tensor_or_a_constant_stay_apart(replays):
    constant = tensor([1, 2])
    net = Running(lambda x, y: (x - 2 * y + 3 * constant, x))
    for _ in range(CALLS):
        net(constant, constant)
    total, same = net(tensor([5, 5]), tensor([1, 0]))
    assert_close(total, [6, 11])
    assert_close(same, [5, 5])
    assert replays


def test_a_weight_is_read_where_the_program_reads_it(replays):
    weight = Parameter(tensor([0.0]))

    def step(x):
        before = ops.identity(weight)
        ops.assign_add(weight, x)
        return before, weight

    net = Running(step)
    for count in range(CALLS):
        assert_close(ops.stack(net(tensor([1]))), [[count], [count + 1]])
    weight.set_data(tensor([[7]]), slice_shape=True)
    assert_close(net(tensor([1]))[1], [[8]])
    assert replays


def test_a_cast_of_a_weight_is_repeated_only_after_a_write(replays):
    weight = Parameter(tensor([[0, 10]]))

    def step(x):
        seen = []
        for turn in range(4):
            seen.append(ops.cast(weight, msops.float16).T[:, 0])
            if turn % 2:
                ops.assign_add(weight, x)
        return ops.stack(seen)

    net = Running(step)
    for count in range(CALLS):
        assert_close(net(tensor([[1, 1]])), 2 * count + np.add.outer([0, 0, 1, 1], [0, 10]), np.float16)
    assert replays


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda x: x * 2 if x.sum() > 0 else x * 3, [-3, -3, -6]),
        (lambda x: Tensor(x) + 1, [0, 0, -1]),
        (lambda x: ops.zeros(ops.unique(x)[0].shape, x.dtype), [0, 0]),
        (lambda x: ops.PyFunc(np.negative, [x.dtype], [x.shape], [x.dtype], [x.shape])(x), [1, 1, 2]),
    ],
    ids=["a branch", "a copy", "a shape", "a function"],
)
def test_python_that_looks_at_values_runs_every_time(function, expected):
    net = Running(function)
    for _ in range(CALLS):
        net(tensor([1, 2, 3]))
    assert_close(ops.concat([y.reshape(-1) for y in tensors_in(net(tensor([-1, -1, -2])))]), expected)


def test_a_write_to_an_input_reaches_it_every_time():
    net, total = Running(lambda totals: ops.assign_add(totals[0], 1)), tensor([0])
    for _ in range(CALLS):
        net([total])
    assert_close(total, [CALLS])


def test_effects_happen_every_time(capsys):
    seen = []
    for function in lambda x: print("once more") or x, lambda x: seen.append(1) or x:
        net = Running(function)
        for _ in range(CALLS):
            net(tensor([1]))
    assert capsys.readouterr().out.count("once more") == len(seen) == CALLS


def test_an_error_has_the_users_traceback(replays):
    def loss(logits, labels):
        return ops.SparseSoftmaxCrossEntropyWithLogits()(logits, labels)

    net, logits = Running(loss), Tensor(randn(1, 2))
    for _ in range(CALLS):
        net(logits, Tensor([1]))
    with pytest.raises(ValueError, match="SparseSoftmax.*from 0 to 1") as raised:
        net(logits, Tensor([2]))
    assert replays and "loss" in [frame.name for frame in traceback.extract_tb(raised.value.__traceback__)]


def test_a_result_that_is_a_constant_cannot_be_changed_for_later_calls():
    net = Running(lambda x: ops.ones((2,), x.dtype) * 2)
    for _ in range(CALLS):
        result = net(tensor([1]))
        assert_close(result, [2, 2])
        result.asnumpy()[0] = 9


def unreported_reads(path):
    layout = {"shape", "dtype", "ndim", "size", "itemsize", "nbytes"}
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    harmless = {node.value for node in nodes if isinstance(node, ast.Attribute) and node.attr in layout}
    harmless |= {node.func for node in nodes if isinstance(node, ast.Call)}  # such as np.array(...)
    reads = [node for node in nodes if isinstance(node, ast.Attribute) and node.attr == "array"]
    return [f"{path}:{node.lineno}" for node in reads if node not in harmless and ast.unparse(node.value) != "np"]


def test_our_own_code_reads_values_only_through_frozen():
    """A read of `x.array` would not stop a replay, which would then keep the first values for ever."""
    package = Path(msops.__file__).parent
    folders = [folder for folder in package.iterdir() if folder.name not in OUTSIDE_GRAPHS] + [package / "core/sparse"]
    assert not [read for folder in folders for path in folder.rglob("*.py") for read in unreported_reads(path)]
