"""Values and shapes are NumPy's, in 32 bits, and gradients agree with finite differences."""

import numpy as np
import pytest

import msops.numpy as mnp
from msops import Tensor
from msops.core.tensor import tensors_in
from msops.testing import check_grad
from tests.numpy.calls import OTHERS, SMOOTH, Call, as_tensors

ELSEWHERE = {
    "sometrue": np.any,
    "in1d": lambda *args: np.isin(*args).ravel(),
    "trapz": getattr(np, "trapezoid", None) or np.trapz,
    **{name: getattr(np.linalg, name) for name in ("matrix_power", "multi_dot", "norm")},
}
NARROWER = {"float64": "float32", "int64": "int32"}


def assert_same(result, expected):
    if isinstance(expected, (tuple, list)):
        for pair in zip(result, expected, strict=True):
            assert_same(*pair)
    elif isinstance(result, Tensor):
        expected = np.asarray(expected)
        assert result.asnumpy().dtype.name == NARROWER.get(expected.dtype.name, expected.dtype.name)
        assert result.shape == expected.shape
        np.testing.assert_allclose(result.asnumpy(), expected, rtol=2e-5, atol=2e-6)
    else:
        assert result == expected


@pytest.mark.parametrize("call", SMOOTH + OTHERS, ids=lambda call: call.name)
def test_values(call):
    function = ELSEWHERE.get(call.name) or getattr(np, call.name)
    assert_same(call.on_tensors(mnp), function(*call.args, **call.kwargs))


def floats_in(call):
    return [x for x in tensors_in(as_tensors(call.args)) if x.dtype is mnp.float32]


def with_floats(value, floats):
    if isinstance(value, (tuple, list)):
        return type(value)([with_floats(item, floats) for item in value])
    return next(floats) if isinstance(value, np.ndarray) and value.dtype == np.float32 else value


@pytest.mark.parametrize("call", {call.name: call for call in SMOOTH}.values(), ids=lambda call: call.name)
def test_gradients(call):
    def function(*floats):
        result = Call(call.name, *with_floats(call.args, iter(floats)), **call.kwargs).on_tensors(mnp)
        return tuple(tensors_in(result))

    check_grad(function, *floats_in(call))
