import numpy as np
import onnx
import pytest
from hypothesis import assume, given

import msops as ms
from msops import nn, ops
from msops.core.tensor import map_tensors, tensors_in
from msops.formats.onnx import model_of
from msops.formats.onnx.graph import converts as CONVERTERS
from msops.formats.tracing import ExportError
from msops.testing import calls
from tests.helpers import randn, tensor

onnxruntime = pytest.importorskip("onnxruntime")  # it has no wheel for the newest Python


def run(model, *inputs):
    onnx.checker.check_model(model, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return session.run(None, {f"input{i}": x.asnumpy() for i, x in enumerate(inputs)})


class Apply(nn.Cell):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def construct(self, *inputs):
        return self.function(*inputs)


def assert_agrees(theirs, ours, rtol):
    assert (theirs.shape, theirs.dtype) == (ours.shape, ours.dtype)
    np.testing.assert_allclose(theirs, ours, rtol=rtol, atol=1e-5)


@pytest.mark.parametrize("name", sorted(CONVERTERS))
def test_each_converter_agrees_with_onnxruntime(name):
    @given(calls(name, dtypes=["float32"]))
    def check(case):
        tensors = case.tensors()
        assume(all(x.size for x in tensors_in(tensors)) and not case.primitive().writes)
        variables = [x for x in tensors_in(tensors) if x.array.dtype.kind in "fb"] or tensors_in(tensors)[:1]

        def function(*values):
            chosen = dict(zip(variables, values))
            output = case.run(map_tensors(lambda x: chosen.get(x, x), tensors))
            return output[0] if len(case.cls.outputs) > 2 or "Argmax" in name[1:] or "Scan" in name else output

        try:
            model = model_of(function, variables, [], name)
        except ExportError as error:
            assume(f"{name} (" not in str(error))  # a variant that is knowingly refused
            raise
        for theirs, ours in zip(run(model, *variables), tensors_in(function(*variables)), strict=True):
            assume(ours.size)
            assert_agrees(theirs, ours.asnumpy(), rtol=1e-4)

    check()


class Tagger(nn.Cell):
    def __init__(self):
        super().__init__()
        self.embedding, self.lstm = nn.Embedding(9, 4, embedding_table="uniform"), nn.LSTM(4, 3, 2, bidirectional=True)
        self.head = nn.SequentialCell(nn.Dropout(0.5), nn.Dense(6, 2, "he_uniform")).to_float(ms.float16)

    def construct(self, ids):
        states, _ = self.lstm(self.embedding(ids))
        return self.head(states[-1]), states[ids[0] % 2, ids[1] % 2]


def test_a_network_is_exported_in_inference_mode_and_agrees_on_another_input(tmp_path):
    net, ids = Tagger().set_train(), tensor([[1, 8], [0, 3], [5, 5]], np.int32)
    ms.export(net, tensor(np.zeros((3, 2)), np.int32), file_name=tmp_path / "net", file_format="ONNX")
    assert net.head.training
    model = onnx.load(tmp_path / "net.onnx")
    assert "embedding.embedding_table" in [weight.name for weight in model.graph.initializer]
    for theirs, ours in zip(run(model, ids), net.set_train(False)(ids), strict=True):
        assert_agrees(theirs, ours.asnumpy(), rtol=2e-3)


def test_a_gradient_inside_the_network_is_exported_too():
    slope, x = Apply(ops.GradOperation()(lambda x: ops.tanh(x) * x)), tensor([0.5, -2])
    (found,) = run(model_of(slope, [tensor([1, 1])], [], "slope"), x)
    np.testing.assert_allclose(found, np.tanh([0.5, -2]) + [0.5, -2] / np.cosh([0.5, -2]) ** 2, rtol=1e-5)


def unfaithful(x):
    if x.sum() > 0:
        x = x + ops.StandardNormal()(x.shape)
    return ops.Unique()(x)[0], ops.Lgamma()(x)


@pytest.mark.parametrize(
    "function, causes",
    [
        (unfaithful, ["StandardNormal (random)", "operator Unique", "operator Lgamma", "if x.sum() > 0"]),
        (lambda x: ms.Tensor(x.asnumpy() + 1), ["x.asnumpy() + 1"]),
    ],
)
def test_an_unfaithful_export_names_every_cause_and_writes_nothing(tmp_path, function, causes):
    with pytest.raises(ExportError) as caught:
        ms.export(Apply(function), tensor(abs(randn(3))), file_name=tmp_path / "net", file_format="ONNX")
    assert all(cause in str(caught.value) for cause in causes)
    assert not list(tmp_path.iterdir())
