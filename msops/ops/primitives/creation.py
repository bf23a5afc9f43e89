"""New tensors from shapes and numbers, and the same values in another dtype."""

from typing import Any

import numpy as np

from ...core import dtype as mstype
from ...core.checks import describe
from ...core.dtype import DType
from ...core.operands import Array, Shape
from ...core.primitive import Primitive
from ...core.promotion import SCALARS
from ...core.sampling import Call, Draw
from ...core.tensor import Tensor

SAMPLED_TYPES = (mstype.float32, mstype.float64, mstype.int32, mstype.float16, mstype.int64, mstype.bool_)


class Cast(Primitive, functions=["cast"]):
    """x in another dtype. Floats become integers by rounding towards zero, and the gradient passes all the same."""

    widens = follows_precision = False
    own_dtype = surrogate_gradient = True

    def __call__(self, x: Any, dtype: Any) -> Tensor:  # type: ignore[override]
        if isinstance(dtype, mstype.TensorType):
            dtype = dtype.element
        if isinstance(x, (*SCALARS, tuple, list)) and isinstance(dtype, DType):
            return Tensor(x, dtype)
        return super().__call__(x, dtype)

    def kernel(self, x: Array, dtype: DType) -> Array:
        drops_imaginary = x.dtype.kind == "c" and dtype.numpy.kind not in "cb"
        return (x.real if drops_imaginary else x).astype(dtype.numpy, copy=False)

    def grad(self, dout: Tensor, x_dtype: DType, dtype: DType) -> Tensor | None:
        return None if mstype.bool_ in (x_dtype, dtype) else dout

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape()), draw.choice(*SAMPLED_TYPES))


class Creation(Primitive, family=True):
    own_dtype = blocks_gradient = True
    widens = False


class Fill(Creation, functions=["fill"]):
    """A tensor that holds one number everywhere."""

    def kernel(self, dtype: DType, shape: Shape, value: Any) -> Array:
        if not isinstance(value, (*SCALARS, np.ndarray)) or np.size(value) != 1:
            raise TypeError(f"'value' must be one number, but got {describe(value)}")
        return np.full(shape, np.asarray(value).astype(dtype.numpy).reshape(()))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.choice(*SAMPLED_TYPES), draw.shape(), draw.number(-3, 3))


class ZerosLike(Creation, functions=["zeros_like"]):
    """Zeros in the shape and dtype of x."""

    def kernel(self, x: Array) -> Array:
        return np.zeros_like(x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape()))


class OnesLike(ZerosLike, functions=["ones_like"]):
    """Ones in the shape and dtype of x."""

    def kernel(self, x: Array) -> Array:
        return np.ones_like(x)
