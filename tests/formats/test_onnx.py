import numpy as np
import onnx
import pytest
from scipy import special

import msops as ms
from msops import nn, ops
from msops.formats.onnx import model as models
from msops.formats.tracing import ExportError
from tests.formats.exported import arrays, assert_agree, exported
from tests.helpers import randn, tensor, weight


class Tagger(nn.Cell):
    def __init__(self):
        super().__init__()
        self.embedding, self.lstm = nn.Embedding(9, 4, embedding_table="uniform"), nn.LSTM(4, 3, 2, bidirectional=True)
        self.head = nn.SequentialCell(nn.Dropout(0.5), nn.Dense(6, 2, "he_uniform")).to_float(ms.float16)
        self.shift = weight([1, 2], "output0")

    def construct(self, ids):
        states, _ = self.lstm(self.embedding(ids))
        return self.head(states[-1]), states[ids[0] % 2, 0, :2] + self.shift


def test_a_network_is_exported_in_inference_mode_and_agrees_at_other_lengths_and_batches(tmp_path):
    net = Tagger().set_train()
    run = exported(net, [ms.Tensor(shape=[None, None], dtype=ms.int32)], tmp_path, "ONNX")
    assert net.head.training
    model = onnx.load(tmp_path / "net.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert "embedding.embedding_table" in [weight.name for weight in model.graph.initializer]
    for ids in tensor([[1, 8], [0, 3], [5, 5]], np.int32), tensor([[2]], np.int32):
        assert_agree(run(ids), arrays(net.set_train(False)(ids)), rtol=2e-3)


def test_a_phase_of_the_networks_own_is_kept(tmp_path):
    class Phased(nn.Cell):
        def construct(self, x):
            return -x if self.phase == "test" else x

    net = Phased()
    net.phase = "test"
    assert exported(net, [tensor([0])], tmp_path, "ONNX")(tensor([2])) == [-2]


def test_inputs_that_must_share_their_batch_do(tmp_path):
    examples = [ms.Tensor(shape=[None, 2], dtype=ms.float32)] * 2
    run = exported(lambda a, b: (a * b).sum() / a.shape[0], examples, tmp_path, "ONNX")
    assert run(tensor(np.full((9, 2), 2)), tensor(np.full((9, 2), 3))) == [12]


def unfaithful(x):
    if x.sum() > 0:
        x = x + ops.StandardNormal()(x.shape)
    return ops.Unique()(x)[0], ops.Lgamma()(x)


def test_an_unfaithful_export_names_every_cause(tmp_path):
    with pytest.raises(ExportError) as caught:
        exported(unfaithful, [tensor([1, 2, 3])], tmp_path, "ONNX")
    for cause in "StandardNormal (random)", "operator Unique", "operator Lgamma", "if x.sum() > 0":
        assert cause in str(caught.value)


@pytest.mark.parametrize(
    "name, exact, values",
    [
        ("Log1p", np.log1p, [1e-30, -3e-8, 2e-4, -0.999, 5, 3e38, np.inf]),
        ("Expm1", np.expm1, [1e-30, -3e-8, 2e-4, -0.9, -np.inf, 88]),
        ("Softplus", lambda x: np.logaddexp(x, 0), [-80, -17, 0, 100]),
        ("Sigmoid", special.expit, [-80, -17, 0, 100]),
        ("Erfc", special.erfc, [-3, 0, 0.3, 4, 9]),
        ("Elu", lambda x: np.where(x > 0, x, np.expm1(x)), [-1e-9, -3, 2]),
        ("Mish", lambda x: x * np.tanh(np.logaddexp(x, 0)), [-40, -1e-9, 30]),
    ],
)
def test_tiny_results_keep_their_digits(name, exact, values, tmp_path):
    x = tensor(values)
    [found] = exported(getattr(ops, name)(), [ops.ones_like(x)], tmp_path, "ONNX")(x)
    np.testing.assert_allclose(found, exact(x.asnumpy().astype(float)), rtol=2e-5)


def test_integers_divide_as_in_the_network(tmp_path):
    x, y = tensor([7, -7, 7, -7, 0, -(2**31)], np.int32), tensor([2, 2, 0, 0, 0, -1], np.int32)
    quotient, floor = exported(lambda x, y: (x / y, x // y), [x, x * 0 + 1], tmp_path, "ONNX")(x, y)
    assert quotient.tolist() == [3, -3, 2**31 - 1, -(2**31), 0, -(2**31)]
    assert floor.tolist()[:2] == [3, -4]


@pytest.mark.parametrize(
    "operator, x, expected",
    [
        (ops.Argmax(), np.array([[False, True], [True, True]]), np.int32([1, 0])),
        (ops.ReduceSum(), np.uint8([[9, 30], [200, 1]]), np.uint8(240)),
        (ops.Floor(), np.int32([-7, 2**24 + 1]), np.int32([-7, 2**24 + 1])),
    ],
    ids=["bool", "uint8", "int32"],
)
def test_a_dtype_that_onnx_lacks_for_an_operator_still_gives_a_valid_file(operator, x, expected, tmp_path):
    run = exported(operator, [ms.Tensor(np.zeros_like(x))], tmp_path, "ONNX")
    onnx.checker.check_model(str(tmp_path / "net.onnx"), full_check=True)
    assert_agree(run(ms.Tensor(x)), [expected])


def test_float16_saturates_as_on_ascend(tmp_path):
    ms.set_context(device_target="Ascend")
    run = exported(lambda x: x * x, [tensor([1, 1], np.float16)], tmp_path, "ONNX")
    assert run(tensor([3, 300], np.float16))[0].tolist() == [9, 65504]


def test_suppression_takes_equal_scores_in_the_order_of_the_kernel(tmp_path):
    corners = abs(randn(11, 2))
    boxes = tensor(np.column_stack([corners, corners + randn(11, 2, seed=1) + 2, np.arange(11) % 3]))
    found = exported(ops.NMSWithMask(0.3), [boxes * 0], tmp_path, "ONNX")(boxes)
    assert 1 < found[2].sum() < 11
    assert_agree(found, arrays(ops.NMSWithMask(0.3)(boxes)))


def test_a_weight_that_a_loop_casts_at_each_pass_is_stored_once(tmp_path):
    dense = nn.Dense(100, 100).to_float(ms.float16)
    exported(nn.SequentialCell([dense] * 5), [tensor(randn(1, 100))], tmp_path, "ONNX")
    assert (tmp_path / "net.onnx").stat().st_size < 2 * dense.weight.nbytes


def test_large_weights_go_into_a_second_file(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "MOST_BYTES", 5000)
    matrix, x = randn(40, 50), randn(2, 50)
    run = exported(nn.Dense(50, 40, ms.Tensor(matrix)), [tensor(0 * x)], tmp_path, "ONNX")
    assert (tmp_path / "net.onnx").stat().st_size < 5000 < (tmp_path / "net.onnx.data").stat().st_size
    onnx.checker.check_model(str(tmp_path / "net.onnx"), full_check=True)
    assert_agree(run(tensor(x)), [x @ matrix.T])
