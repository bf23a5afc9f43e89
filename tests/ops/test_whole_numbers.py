"""A call on integers or bools is refused, or gives what it gives on the same values as floats.

The floats have their own witnesses. The exceptions below are those that real releases made too.
"""

import contextlib
import random

import numpy as np
import pytest

from msops import Tensor, nn, ops
from msops import numpy as mnp
from msops.core import registry
from msops.core.sampling import Draw
from msops.core.tensor import tensors_in

AS_IN_MINDSPORE = {
    "a quotient of integers is an integer": "Div RealDiv DivNoNan TruncateDiv ScatterDiv ScatterNdDiv TensorScatterDiv "
    "Reciprocal Inv Pow DropoutDoMask div tensor_div csr_div scalar_div truncate_div __truediv__ __rtruediv__ inv "
    "reciprocal clip_by_global_norm",
    "so is their mean": "ReduceMean SegmentMean SparseSegmentMean Rolling mean reduce_mean average var std "
    "FractionalAvgPool FractionalAvgPoolGrad SparseSegmentMeanWithNumSegments",
    "the kernels took integers, and rounded": "SeLU selu",
    "a number takes the tensor's dtype": "Fills FillDiagonal Shift UniqueWithPad RangeAt LeakyReLU LeakyReLUGrad "
    "fill fills full_like clip minimum maximum ediff1d",
    "an empty segment holds the dtype's limit": "UnsortedSegmentMax UnsortedSegmentMin",
    "bools combine as in NumPy": "diff trapz convolve polymul",
}
EXCEPTIONS = " ".join(AS_IN_MINDSPORE.values()).split()
RANDOM = ("rand", "bernoulli", "gumbel", "laplace", "multinomial", "normal", "poisson", "gamma", "shuffle", "dropout")
ARITHMETIC = "add radd sub rsub mul rmul floordiv rfloordiv mod rmod pow rpow matmul neg abs"
MATRIX, VECTOR = np.array([[2.0, 3], [5, 4]]), np.array([3.0, 2])
ARGUMENTS = [
    *[(MATRIX,), (MATRIX, MATRIX.T), (VECTOR, VECTOR + 1), (MATRIX, MATRIX, MATRIX.T)],
    *[(MATRIX, 1), (MATRIX, 0.5), (0.5, MATRIX), (MATRIX, 0.5, 2.5)],
]


def results(function, inputs, whole, dtype):
    """Float arrays are rounded to `whole`, and passed as `dtype`. A refusal gives no results."""

    def converted(x):
        if isinstance(x, (tuple, list)):
            return type(x)(map(converted, x))
        if isinstance(x, np.ndarray) and x.dtype.kind == "f":
            return Tensor(np.where((abs(x) >= 1) & (abs(x) < 1e4), x, 2).astype(whole).astype(dtype))
        return Tensor(x.copy()) if isinstance(x, np.ndarray) else x

    with contextlib.suppress(Exception):
        return [result.asnumpy() for result in tensors_in(function(*converted(inputs)))]
    return []


def agree(found, expected):
    return all(a.shape == b.shape and np.allclose(a, b, 1e-3, 1e-4, equal_nan=True) for a, b in zip(found, expected))


def is_right(function, inputs, dtype):
    found = results(function, inputs, dtype, dtype)
    return not found or agree(found, results(function, inputs, dtype, np.float64))


def primitive_is_right(cls, dtype):
    call = cls.sample(Draw(random.Random(1).randint, ["float64"]))
    return is_right(lambda *inputs: cls(**call.attributes)(*inputs), call.inputs, dtype)


@pytest.mark.parametrize("dtype", [np.int32, bool])
def test_primitives(dtype, pynative):
    chosen = [cls for cls in registry.primitives() if not cls.random and cls.name not in EXCEPTIONS]
    assert [cls.name for cls in chosen if not primitive_is_right(cls, dtype)] == []


def functions_of(owner):
    for name in dir(owner):
        is_private = name.startswith("_") and not (name.endswith("__") and name[2:-2] in ARITHMETIC.split())
        if not is_private and name not in EXCEPTIONS and not any(part in name for part in RANDOM):
            function = getattr(owner, name)
            if callable(function) and not isinstance(function, type):
                yield name, function


@pytest.mark.parametrize("owner", [ops, Tensor, mnp], ids=["ops", "Tensor", "numpy"])
@pytest.mark.parametrize("dtype", [np.int32, bool])
def test_functions(owner, dtype, pynative):
    wrong = [name for name, f in functions_of(owner) if not all(is_right(f, inputs, dtype) for inputs in ARGUMENTS)]
    assert wrong == []


@pytest.mark.parametrize("owner", [ops, mnp], ids=["ops", "numpy"])
def test_python_numbers(owner, pynative):
    def is_right_on(function, *numbers):
        return agree(*(results(function, list(map(kind, numbers)), None, None) for kind in (int, float)))

    assert [name for name, f in functions_of(owner) if not (is_right_on(f, 2) and is_right_on(f, 5, 2))] == []


def test_the_refusal_names_the_cause():
    with pytest.raises(TypeError, match="'Sin'.*must be a float or complex tensor"):
        ops.sin(Tensor(2))


@pytest.mark.parametrize("name, real", {"Exp": [54, 148], "Log": [1, 1], "Sqrt": [2, 2], "Rsqrt": [0, 0]}.items())
def test_a_graph_folds_integer_constants_as_release_1_5_did(name, real):
    class Net(nn.Cell):
        def __init__(self):
            super().__init__()
            self.function, self.constant = getattr(ops, name)(), Tensor(np.int32([4, 5]))

        def construct(self):
            return self.function(self.constant)

    np.testing.assert_array_equal(Net()().asnumpy(), np.int32(real), strict=True)
    Net.construct = lambda self, x: self.function(x)
    with pytest.raises(TypeError, match="float"):
        Net()(Tensor(np.int32([4, 5])))
