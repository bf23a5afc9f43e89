"""Names that only compat has."""

import numpy as np
import pytest

import msops as ms
from msops.compat.small_names import convert_model
from msops.formats.prints import parse_print
from msops.formats.protobuf import bytes_field, int_field


def test_what_print_wrote_is_read(tmp_path):
    def tensor(dims, content):
        return bytes_field(
            2, b"".join(int_field(1, n) for n in dims) + bytes_field(2, b"Int8") + bytes_field(3, content)
        )

    values = bytes_field(1, b"x"), tensor([1, 2], b"\1\2"), tensor([0], b"\3")
    (path := tmp_path / "print.pb").write_bytes(b"".join(bytes_field(1, value) for value in values))
    text, matrix, scalar = parse_print(path)
    assert (text, matrix.asnumpy().tolist(), scalar.asnumpy().tolist()) == ("x", [[1, 2]], 3)
    path.write_text("loss: 1")
    with pytest.raises(ValueError, match="print.pb"):
        parse_print(path)


def test_mindir_becomes_onnx(tmp_path):
    x, dense = np.array([[1, 2]], "f"), ms.nn.Dense(2, 1, "ones", "ones")
    ms.export(dense, ms.Tensor(x), file_name=tmp_path / "net", file_format="MINDIR")
    convert_model(tmp_path / "net.mindir", tmp_path / "net", "ONNX")
    session = pytest.importorskip("onnxruntime").InferenceSession(str(tmp_path / "net.onnx"))
    assert session.run(None, {session.get_inputs()[0].name: x})[0].tolist() == [[4]]
