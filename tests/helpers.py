"""Short ways to make a tensor and to check one."""

import numpy as np

from msops import Parameter, Tensor


def tensor(values, dtype=np.float32):
    return Tensor(np.array(values, dtype))


def weight(values, name="w", dtype=np.float32):
    return Parameter(tensor(values, dtype), name)


def randn(*shape, seed=0, dtype=np.float32):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(dtype)


def assert_close(result, expected, dtype=np.float32, rtol=1e-5, atol=1e-6):
    values = result.asnumpy()
    assert values.dtype == dtype
    assert values.shape == np.shape(expected)
    np.testing.assert_allclose(values, expected, rtol=rtol, atol=atol)
