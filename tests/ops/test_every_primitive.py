"""Declaring a primitive enrols it here. Calls come from a seeded `Source`, which costs far less than Hypothesis."""

import contextlib
import importlib
import itertools
import pkgutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from msops.core import registry
from msops.core.tensor import Tensor, map_tensors
from msops.testing import properties, recordings
from msops.testing.search import EVERY_DTYPE, Source
from msops.testing.worker import map_arrays
from tests.ops import witnesses
from tests.ops.witnesses import JUDGES, WITNESSES

for found in pkgutil.iter_modules(witnesses.__path__, "tests.ops.witnesses."):
    importlib.import_module(found.name)
RECORDED = Path(__file__).with_name("recorded")
TOLERANCES = {"float16": 4e-3, "float32": 2e-5, "complex64": 2e-5, "float64": 1e-9, "complex128": 1e-9}
each_primitive = pytest.mark.parametrize("cls", registry.primitives(), ids=lambda cls: cls.name)


def cases(cls, dtypes=EVERY_DTYPE, wide=True, share=1):
    count = max(2, int(settings().max_examples * share))
    drawn = Source(cls, dtypes, non_finite=wide, wide=wide).cases(3 * count, cls.name)
    return itertools.islice((case for case in drawn if not wide or case.size <= 50 * settings().max_examples), count)


@contextlib.contextmanager
def showing(case):
    try:
        yield
    except Exception as error:
        raise AssertionError(f"{error}\nfor {case}") from error


def has_derivatives_or_a_composition(cls):
    return hasattr(cls, "compose") or (hasattr(cls, "kernel") and not cls.blocks_gradient and cls.gradient().rules)


@each_primitive
def test_refusals(cls):
    for case in cases(cls, wide=False, share=0.1):  # they depend little on the call
        with showing(case):
            properties.refuses_bad_inputs(case)
            properties.refuses_bad_attributes(case)


@pytest.mark.parametrize(
    "cls", [*filter(has_derivatives_or_a_composition, registry.primitives())], ids=lambda cls: cls.name
)
def test_derivatives(cls):
    for case in [*cases(cls, ["float64"], wide=False, share=0.4), *cases(cls, ["float64"], share=0.5)]:
        with showing(case):
            properties.matches_its_composition(case)
            properties.has_true_derivatives(case)


def assert_agrees(actual, expected):
    if isinstance(actual, np.ndarray):
        assert actual.shape == np.shape(expected)
        tolerance = TOLERANCES.get(actual.dtype.name, 0)
        if not tolerance:
            expected = np.asarray(expected).astype(np.int64).astype(actual.dtype)  # integers wrap around
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
    elif isinstance(actual, (tuple, list)) and any(isinstance(part, np.ndarray) for part in actual):
        assert len(actual) >= len(expected)
        for ours, theirs in zip(actual, expected):
            if theirs is not None:
                assert_agrees(ours, theirs)
    else:
        assert actual == expected


def agrees_with_its_witness(case):
    name, tensors = case.cls.name, case.tensors()
    output = map_tensors(Tensor.asnumpy, case.run(tensors))
    if name in JUDGES:
        JUDGES[name](output, *case.inputs, **case.attributes)
    else:
        inputs = map_arrays(lambda x: x.astype(np.float64 if x.dtype.kind == "f" else x.dtype), case.inputs)
        assert_agrees(output, WITNESSES[name](*inputs, **case.attributes))
        for input_name, tensor, expected in zip(case.names, tensors, inputs):
            if input_name in case.primitive().writes:
                assert_agrees(map_tensors(Tensor.asnumpy, tensor), expected)


@each_primitive
def test_values_inputs_and_dtypes(cls):
    recording = RECORDED / f"{cls.name}.json"
    entries = recordings.load(recording)[cls.name] if recording.exists() else []
    for entry in entries:
        recordings.replay(cls.name, entry)
    has_witness = cls.name in WITNESSES or cls.name in JUDGES
    assert has_witness or entries, "a primitive needs an independent witness for its values: see docs/testing.md"

    for case in cases(cls, share=0.5):
        with showing(case):
            properties.keeps_inputs_and_dtypes(case)
            properties.depends_on_values_alone(case)
            properties.survives_rounding(case)
    for case in cases(cls, wide=False) if has_witness else ():
        with showing(case):
            agrees_with_its_witness(case)
