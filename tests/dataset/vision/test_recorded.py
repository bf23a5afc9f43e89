"""The pixels of real MindSpore 1.10.0."""

import numpy as np
import pytest

from msops.dataset import vision
from tests.dataset.vision import record

RECORDED = dict(np.load(record.RECORDED))
INPUTS = {name: array for name, array in RECORDED.items() if name.isidentifier()}

# These round a value that is near a half, and the vector code of each build of OpenCV rounds in its own way.
# MindSpore's copy of Pillow's cubic filter also rounded differently.
ONE_LEVEL_OFF = "CUBIC", "saturation="


@pytest.mark.parametrize("call", record.CALLS)
def test_a_call_gives_what_mindspore_gave(call):
    for number, result in enumerate(record.results(call, vision, INPUTS)):
        expected = RECORDED[f"{call} {number}".replace("/", "÷")]
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
        allowed = 1 if any(word in call for word in ONE_LEVEL_OFF) else 1e-6
        np.testing.assert_allclose(result.astype(float), expected, rtol=0, atol=allowed)
