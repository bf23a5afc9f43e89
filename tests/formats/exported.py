"""Exporting a function in either format, and running the file."""

import numpy as np
import pytest

import msops as ms
from msops import nn
from msops.core.tensor import tensors_in

FORMATS = ["MINDIR", "ONNX"]


class Apply(nn.Cell):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def construct(self, *inputs):
        return self.function(*inputs)


def onnx_runner(model):
    """`model` is a path, or the bytes of a file."""
    onnxruntime = pytest.importorskip("onnxruntime")  # it has no wheel for the newest Python
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(model, options)
    return lambda *inputs: session.run(None, {f"input{i}": x.asnumpy() for i, x in enumerate(inputs)})


def exported(net, examples, folder, file_format):
    """A function from tensors to the arrays that the file gives."""
    net = net if isinstance(net, nn.Cell) else Apply(net)
    ms.export(net, *examples, file_name=folder / "net", file_format=file_format)
    if file_format == "ONNX":
        return onnx_runner(folder / "net.onnx")
    loaded = nn.GraphCell(ms.load(folder / "net.mindir"))
    return lambda *inputs: arrays(loaded(*inputs))


def arrays(result):
    return [y.asnumpy() for y in tensors_in(result)]


def assert_agree(found, expected, rtol=1e-4, atol=1e-5):
    for y, wanted in zip(found, expected, strict=True):
        assert (y.shape, y.dtype) == (wanted.shape, wanted.dtype)
        if y.dtype.kind in "fc":
            np.testing.assert_allclose(y, wanted, rtol=rtol, atol=atol)
        else:
            np.testing.assert_array_equal(y, wanted)
