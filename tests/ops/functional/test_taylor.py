import numpy as np
import pytest
from numpy.testing import assert_allclose

from msops import ops
from msops.core.tensor import Tensor


def test_derivative_gives_the_value_and_that_order():
    x = np.array([0.3, 1.1])
    value, fourth = ops.derivative(lambda x: ops.exp(2 * x) + x**5, Tensor(x), 4)
    assert_allclose(value.asnumpy(), np.exp(2 * x) + x**5)
    assert_allclose(fourth.asnumpy(), 16 * np.exp(2 * x) + 120 * x)


def test_jet_follows_curved_inputs_to_each_output():
    """x = 1 + 2t + 3t², and y = 2 + t."""
    series = Tensor(np.array([[2.0], [6], [0]])), Tensor(np.array([[1.0], [0], [0]]))
    values, (product, logarithm) = ops.jet(
        lambda x, y: (x * y, ops.log(y)), (Tensor(np.ones(1)), Tensor(np.array([2.0]))), series
    )
    assert_allclose([value.asnumpy() for value in values], [[2], [np.log(2)]])
    assert_allclose(product.asnumpy(), [[5], [16], [18]])
    assert_allclose(logarithm.asnumpy(), [[1 / 2], [-1 / 4], [1 / 4]])


def test_a_derivative_has_a_gradient():
    third = ops.grad(lambda x: ops.derivative(ops.sin, x, 2)[1])(Tensor(np.array([0.5])))
    assert_allclose(third.asnumpy(), [-np.cos(0.5)])


def test_refusals():
    with pytest.raises(ValueError, match="up to order"):
        ops.derivative(ops.sin, Tensor([1.0]), 50)
    with pytest.raises(ValueError, match="shape of its primal"):
        ops.jet(ops.sin, Tensor([1.0]), Tensor([[1.0, 2.0]]))
