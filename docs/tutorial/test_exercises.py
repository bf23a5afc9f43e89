"""Checks your answers: `pytest docs/tutorial -k lesson1`."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from msops import Tensor, context, ops
from msops.testing import check_op


@pytest.fixture
def lesson(request):
    """What the lesson with the test's name defines."""
    return runpy.run_path(str(Path(__file__).with_name(request.node.name.removeprefix("test_") + ".py")))


def test_lesson1_tensors(lesson):
    result = lesson["softmax"](Tensor([[1000.0, 1001.0], [0.0, 0.0]]))
    assert_allclose(result.asnumpy(), [[1 / (1 + math.e), math.e / (1 + math.e)], [0.5, 0.5]], rtol=1e-5)


def test_lesson2_tape(lesson):
    def function(x):
        ops.exp(x)  # never used
        return x * x * x + ops.sin(x)

    assert_allclose(lesson["derivative"](function, Tensor(2.0)).asnumpy(), 12 + math.cos(2), rtol=1e-5)


def test_lesson3_operator(lesson):
    gradients = ops.GradOperation(get_all=True)(lesson["Hypotenuse"]())(Tensor(3.0), Tensor(4.0))
    assert_allclose([gradient.asnumpy() for gradient in gradients], [3 / 5, 4 / 5], rtol=1e-5)
    check_op(lesson["Hypotenuse"], examples=20)


def test_lesson4_convolution(lesson):
    random = np.random.default_rng(0)
    windows, dout = random.random((2, 4, 5, 18)), random.random((2, 3, 4, 5))
    expected = np.einsum("borc,brcw->ow", dout, windows)
    assert_allclose(lesson["filter_gradient"](windows.reshape(-1, 18), dout), expected)


def test_lesson5_second_order(lesson):
    dout = np.random.default_rng(0).random((8, 3), np.float32)
    hooked = ops.InsertGradientOf(lesson["whiten"])
    result = ops.GradOperation(sens_param=True)(hooked)(Tensor(np.zeros_like(dout)), Tensor(dout))
    assert_allclose(result.asnumpy(), dout @ np.linalg.inv(dout.T @ dout / 8 + 0.1 * np.eye(3)), atol=1e-4)


def test_lesson6_graph_mode(lesson):
    for mode in context.PYNATIVE_MODE, context.GRAPH_MODE:
        context.set_context(mode=mode)
        x = Tensor([4.0, 8.0])
        assert_allclose(lesson["Blend"]()(x, 4).asnumpy(), [1, 10])
        assert_allclose(x.asnumpy(), [4, 8])
