"""Each primitive that a format can express, on its generated samples, traced at other inputs than it is run at."""

import random

import numpy as np
import pytest
from hypothesis import settings

from msops import Tensor
from msops.core import registry
from msops.core.sampling import Draw
from msops.core.tensor import map_tensors, tensors_in
from msops.formats import mindir, onnx
from msops.formats.tracing import ExportError
from msops.formats.tracing.graph import formula
from msops.testing.cases import Case
from tests.formats.exported import arrays, assert_agree, onnx_runner

OWN = {"ONNX": onnx.graph.converts, "MINDIR": mindir.graph.converts}
OTHER_DTYPES = ["float16", "float64", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "bool"]
KNOWINGLY_REFUSED = ("on integers", "number of samples", "bilinear_v2")
PAIRS = [
    (file_format, cls)
    for file_format, own in OWN.items()
    for cls in registry.primitives()
    if cls.name in own or cls.name in formula or (file_format == "ONNX" and hasattr(cls, "compose"))
    if not cls.random and not cls.writes and ("Grad" not in cls.name or cls.name in formula)
]


def check(case, file_format, folder):
    tensors = case.tensors()
    slots = zip(case.cls.signature().inputs, tensors)
    variables = [x for slot, value in slots if slot.elements or slot.name == "index" for x in tensors_in(value)]

    def function(*values):
        chosen = dict(zip(variables, values))
        output = tensors_in(case.run(map_tensors(lambda x: chosen.get(x, x), tensors)))
        return output[:1] if case.cls.name.endswith(("Scan", "BatchNorm", "NormEx", "WithArgmax")) else output

    if not variables or case.primitive().writes:
        return
    examples = [Tensor(np.full(x.shape, x.array.dtype.kind == "f"), x.dtype) for x in variables]
    try:
        function(*examples)
    except (ValueError, RuntimeError):  # the sample's own values are needed
        examples = variables
    if file_format == "ONNX":
        found = onnx_runner(onnx.model_of(function, examples, [], "sample").SerializeToString())(*variables)
    else:
        mindir.write(folder / "sample.mindir", function, examples, [], "sample")
        found = arrays(mindir.read(folder / "sample.mindir").run(variables, {}))
    is_half = any(x.array.dtype == np.float16 for x in variables)
    assert_agree(found, arrays(function(*variables)), *((4e-3, 4e-3) if is_half else (1e-4, 1e-5)))


@pytest.mark.parametrize("file_format, cls", PAIRS, ids=lambda value: getattr(value, "name", value))
def test_a_file_computes_what_the_primitive_does(file_format, cls, tmp_path_factory):
    """Other dtypes than float32, and a primitive that has only its `compose`, may be refused. Nothing may be wrong."""
    draws, rounds = random.Random(cls.name), settings().max_examples // 6
    others = draws.choices(OTHER_DTYPES, k=rounds if file_format == "ONNX" else rounds - 1)
    for dtype in ["float32"] * rounds + others:
        try:
            check(Case(cls, cls.sample(Draw(draws.randint, [dtype]))), file_format, tmp_path_factory.getbasetemp())
        except ExportError as error:
            is_promised = dtype == "float32" and (cls.name in OWN[file_format] or cls.name in formula)
            assert not is_promised or any(cause in str(error) for cause in KNOWINGLY_REFUSED)
