"""Shapes as tensors. A graph needed these where a shape was known only at run time; here every shape is."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....core.operands import Array, Shape, require_min_rank
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor


class TensorShape(Primitive, aliases=["DynamicShape"], functions=["dyn_shape"]):
    """The lengths of the axes, as a vector of int64."""

    blocks_gradient = True
    widens = False

    def kernel(self, x: Array) -> Array:
        return np.array(x.shape, np.int64)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape(min_rank=1)))


class GpuConvertToDynamicShape(Primitive):
    """x. It hid the shape from the graph compiler."""

    widens = False

    def kernel(self, x: Array) -> Array:
        require_min_rank("x", x, 1)
        return x

    def grad(self, dout: Tensor) -> Tensor:
        return dout

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.array(draw.shape(min_rank=1)))


@attributes
class ConvertToDynamic(GpuConvertToDynamicShape):
    """x. It hid the shape, or even the rank, from the graph compiler."""

    is_dynamic_rank: bool = False


class ErrorOnDynamicShapeInput(GpuConvertToDynamicShape):
    """x, since its shape is known. Only `infer_shape` can meet a side of -1, which it refuses."""

    def _apply(self, inputs: tuple[Any, ...]) -> Any:
        return inputs[0] if len(inputs) == 1 and not isinstance(inputs[0], Tensor) else super()._apply(inputs)

    def infer_shape(self, shape: Sequence[int]) -> Sequence[int]:
        if -1 in shape:
            raise ValueError(f"Input is dynamically shaped: {shape}")
        return shape


class DynamicBroadcastTo(Primitive, aliases=["Expand"]):
    """`BroadcastTo`, with the shape as an input."""

    widens = False

    def kernel(self, x: Array, shape: Shape) -> Array:
        return op.BroadcastTo(shape).kernel(x)

    def grad(self, dout: Tensor) -> Tensor:
        return dout

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_rank=1, min_side=1)
        return Call(draw.array(draw.broadcastable_to(shape)), np.array(shape, np.int32))


class DynamicBroadcastGradientArgs(Primitive, aliases=["BroadcastGradientArgs"]):
    """For each of two shapes, the axes of their broadcast on which it has length 1. Equal shapes have none."""

    blocks_gradient = True

    def kernel(self, first: Shape, second: Shape) -> list[Array]:
        rank = len(np.broadcast_shapes(first, second))
        padded = [np.array((1,) * (rank - len(shape)) + shape) for shape in (first, second)]
        return [np.flatnonzero((sides == 1) & (first != second)).astype(np.int64) for sides in padded]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = draw.shape(min_rank=1, min_side=1)
        return Call(shape, draw.broadcastable_to(shape))
