import itertools
import math
import operator

import numpy as np

from msops import dtype_to_nptype, pytype_to_dtype

from . import judge, witness


def each(function):
    """Python's own arithmetic, one element at a time."""
    return lambda *arrays: np.array(np.frompyfunc(function, len(arrays), 1)(*arrays), float)


def truncated(a, b):
    return math.trunc(a / b) if isinstance(a, int) else a / b


def power(a, b):
    return math.trunc(a**b) if isinstance(a, int) else a**b


for name, function in {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Neg": operator.neg,
    "Abs": abs,
    "Maximum": max,
    "Minimum": min,
    "Equal": operator.eq,
    "NotEqual": operator.ne,
    "Less": operator.lt,
    "LessEqual": operator.le,
    "Greater": operator.gt,
    "GreaterEqual": operator.ge,
    "LogicalAnd": operator.and_,
    "LogicalOr": operator.or_,
    "LogicalNot": operator.not_,
    "Sign": lambda x: (x > 0) - (x < 0),
    "Square": lambda x: x * x,
    "Sqrt": math.sqrt,
    "Exp": math.exp,
    "Log": math.log,
    "Tanh": math.tanh,
    "Floor": math.floor,
    "Round": round,
    "Select": lambda condition, x, y: x if condition else y,
    "ReLU": lambda x: max(x, 0),
    "Div": truncated,
    "RealDiv": truncated,
    "Pow": power,
    "Sigmoid": lambda x: 1 / (1 + math.exp(-x)),
    "KeepWhere": lambda keep, x: x if keep else 0,
    "ReluGrad": lambda dy, x: dy if x > 0 else 0,
}.items():
    witness(name)(each(function))

witness("Identity", "StopGradient", "InsertGradientOf", "HookBackward", "Depend")(lambda x, *_, **__: x)
witness("Shape")(np.shape)
witness("Rank")(np.ndim)
witness("Size")(lambda x: x.size if x.ndim else 0)
witness("GetItem")(lambda x, index: x[index])
witness("DropoutGrad")(lambda dy, mask: 2 * dy * mask)


@judge("DType")
def dtype(result, x):
    assert result is pytype_to_dtype(x.dtype) and dtype_to_nptype(result) == x.dtype


def places(shape, index):
    return np.arange(math.prod(shape)).reshape(shape)[index]


@witness("GetItemGrad")
def getitem_grad(dy, index, shape):
    return np.bincount(np.ravel(places(shape, index)), dy.ravel(), math.prod(shape)).reshape(shape)


@witness("SetItem")
def setitem(x, index, value):
    out = x.ravel().copy()
    for place, item in np.broadcast(places(x.shape, index), value):
        out[place] = item
    return out.reshape(x.shape)


@witness("UnsortedSegmentSum")
def segment_sum(x, ids, count):
    return np.array([x[ids == segment].sum(0) for segment in range(count)])


@witness("BiasAddGrad")
def bias_add_grad(dy, data_format="NCHW"):
    return np.array([channel.sum() for channel in np.moveaxis(dy, data_format.index("C"), 0)])


@witness("GeLUGrad")
def gelu_grad(dy, x, y):
    z = x + 1e-20j  # the complex step gives a derivative without cancellation
    return dy * (z / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (z + 0.044715 * z**3)))).imag * 1e20


@judge("Dropout")
def dropout(result, x, keep_prob):
    out, mask = result
    for y, kept, value in itertools.zip_longest(out.flat, mask.flat, x.flat):
        assert kept in (0, 1) and math.isclose(y, kept * value / keep_prob, rel_tol=2e-3, abs_tol=1e-6)


@witness("InplaceAssign")
def inplace_assign(variable, value, result):
    variable[...] = value
    return result
