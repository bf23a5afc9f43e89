"""New tensors from shapes and numbers, and the same values in another dtype."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....core.checks import NonNegativeInt, PositiveInt, describe
from ....core.operands import Array, Axes, Ints, Shape, normal_axis
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from ....core.tensor import dtype as mstype
from ....core.tensor.dtype import DType
from ....core.tensor.half import as_result
from ....core.tensor.promotion import SCALARS

SAMPLED_TYPES = (mstype.float32, mstype.float64, mstype.int32, mstype.float16, mstype.int64, mstype.bool_)


class Cast(Primitive, functions=["cast"]):
    """x in another dtype. Floats become integers by rounding towards zero, and the gradient passes all the same."""

    widens = follows_precision = False
    own_dtype = surrogate_gradient = True

    def _apply(self, inputs: tuple[Any, ...]) -> Any:
        match inputs:
            case x, mstype.TensorType(element=dtype):
                return self._apply((x, dtype))
            case x, DType() as dtype if isinstance(x, (*SCALARS, tuple, list)):
                return Tensor(x, dtype)
        return super()._apply(inputs)

    def kernel(self, x: Array, dtype: DType) -> Array:
        drops_imaginary = x.dtype.kind == "c" and dtype.numpy.kind not in "cb"
        return as_result(x.real if drops_imaginary else x, dtype.numpy)

    def grad(self, dout: Tensor, x_dtype: DType, dtype: DType) -> Tensor | None:
        return None if mstype.bool_ in (x_dtype, dtype) else dout

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape()), draw.choice(*SAMPLED_TYPES))


class Creation(Primitive, family=True):
    own_dtype = blocks_gradient = True
    widens = False


def _full(shape: tuple[int, ...], value: Array) -> Array:
    if min(shape, default=0) < 0:
        raise ValueError(f"a side cannot be negative, but the shape is {shape}")
    return np.full(shape, value)


class Fill(Creation, functions=["fill"]):
    """A tensor that holds one number everywhere."""

    def kernel(self, dtype: DType, shape: Shape, value: Any) -> Array:
        if not isinstance(value, (*SCALARS, np.ndarray)) or np.size(value) != 1:
            raise TypeError(f"'value' must be one number, but got {describe(value)}")
        return _full(shape, np.asarray(value).astype(dtype.numpy).reshape(()))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.choice(*SAMPLED_TYPES), draw.shape(), draw.number(-3, 3))


class FillV2(Primitive):
    """A tensor of `shape` that holds the one element of `value` everywhere."""

    widens = False

    def kernel(self, shape: Shape, value: Array) -> Array:
        if value.size != 1:
            raise ValueError("'value' must have one element")
        return _full(shape, value.reshape(()))

    def grad_value(self, dout: Tensor) -> Tensor:
        return dout

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(np.array(draw.shape(min_rank=1, min_side=1), np.int32), draw.array(()))


class Fills(Creation, functions=["fills"]):
    """One number, in the shape and dtype of x."""

    def kernel(self, x: Array, value: float) -> Array:
        return np.full(x.shape, np.asarray(value).astype(x.dtype))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(draw.shape()), draw.number(-3, 3))


class Zeros(Creation, functions=["zeros"]):
    """A tensor of zeros."""

    def kernel(self, shape: Axes, dtype: DType) -> Array:
        return _full(shape, np.zeros((), dtype.numpy))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.shape(), draw.choice(*SAMPLED_TYPES))


class Ones(Zeros, functions=["ones"]):
    """A tensor of ones."""

    def kernel(self, shape: Axes, dtype: DType) -> Array:
        return _full(shape, np.ones((), dtype.numpy))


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


class Eye(Creation, functions=["eye"]):
    """A matrix of n rows and m columns, with ones on its diagonal."""

    def kernel(self, n: PositiveInt, m: PositiveInt, t: DType) -> Array:
        return np.eye(n, m, dtype=t.numpy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(*draw.shape(2, 2, 1), draw.choice(*SAMPLED_TYPES))


@attributes
class OneHot(Creation):
    """A new axis of length `depth`, with `on_value` at each index. An index out of range leaves all at `off_value`."""

    axis: int = -1

    def kernel(self, indices: Ints, depth: NonNegativeInt, on_value: Array, off_value: Array) -> Array:
        if on_value.size != 1 or off_value.size != 1:
            raise ValueError("'on_value' and 'off_value' must have one element each")
        axis = normal_axis(self.axis, indices.ndim + 1)
        out = np.full((*indices.shape, depth), off_value.reshape(()))
        flat = indices.ravel()
        rows = np.flatnonzero((flat >= 0) & (flat < depth))
        out.reshape(flat.size, depth)[rows, flat[rows]] = on_value.reshape(())
        return np.moveaxis(out, -1, axis)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        indices = draw.ints(draw.shape(1, 2, 1), -1, 3)
        return Call(indices, draw.integer(1, 4), draw.floats(()), draw.floats(()), axis=draw.integer(-1, indices.ndim))


def _in_32_bits(numbers: Any) -> Array:
    array = np.asarray(numbers)
    return array.astype(np.float32 if array.dtype.kind == "f" else np.int32)


class ScalarToArray(Creation, functions=["scalar_to_array"]):
    """A Python number as a tensor of int32 or float32."""

    def kernel(self, x: float | bool) -> Array:
        return _in_32_bits(x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.choice(draw.integer(-3, 3), draw.number(-3, 3)))


class ScalarToTensor(Creation, functions=["scalar_to_tensor"]):
    """A Python number as a tensor of `dtype`."""

    def kernel(self, x: float | bool, dtype: DType = mstype.float32) -> Array:
        return np.asarray(x).astype(dtype.numpy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.number(-3, 3), draw.choice(*SAMPLED_TYPES))


class TupleToArray(Creation, functions=["tuple_to_array"]):
    """A tuple of ints or of floats as a vector of int32 or float32."""

    def kernel(self, x: Sequence[float | bool] | range) -> Array:
        if not x:
            raise ValueError("the tuple is empty")
        if len({isinstance(number, (float, np.floating)) for number in x}) > 1:
            raise TypeError("the numbers must be all ints or all floats")
        return _in_32_bits(x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(tuple(map(draw.choice(int, float), draw.shape(min_rank=1))))


class ScalarCast(Creation, functions=["scalar_cast"]):
    """A number, or a tensor of one element, as the Python number that stands for `dtype`."""

    def kernel(self, x: float | bool, dtype: DType) -> Any:
        return mstype.dtype_to_pytype(dtype)(x)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.number(-3, 3), draw.choice(*SAMPLED_TYPES))
