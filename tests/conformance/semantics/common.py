"""Helpers that need only `mindspore`, and Python 3.7, as the real releases do."""

import numpy as np
from mindspore import Parameter, Tensor, nn


def tensor(values, dtype=np.float32):
    return Tensor(np.array(values, dtype))


def parameter(values, name="w", dtype=np.float32, **options):
    return Parameter(tensor(values, dtype), name=name, **options)


def check(actual, expected, dtype=np.float32):
    array = actual.asnumpy()
    assert (array.dtype, array.shape) == (np.dtype(dtype), np.shape(expected))
    np.testing.assert_allclose(array.astype(np.float64), expected, rtol=1e-4, atol=1e-6)


class Square(nn.Cell):
    """x * w**2, with w = 2."""

    def __init__(self):
        super().__init__()
        self.w = parameter([2])

    def construct(self, x):
        return x * self.w * self.w


def plain_descent(net, rate=0.1):
    return nn.Momentum(net.trainable_params(), rate, 0.0)
