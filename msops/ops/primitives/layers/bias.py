"""Adding a value to each channel."""

from typing import Annotated

from ....core.checks import one_of
from ....core.operands import Array, Numbers, require_min_rank, require_shape
from ....core.primitive import Primitive
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor


class PerChannel(Primitive, family=True):
    def __init__(self, data_format: Annotated[str, one_of("NCHW", "NHWC", "NCDHW")] = "NCHW") -> None:
        self.data_format = data_format.upper()

    def other_axes(self, rank: int) -> tuple[int, ...]:
        return tuple(range(rank - 1)) if self.data_format == "NHWC" else (0, *range(2, rank))

    def channel_shape(self, shape: tuple[int, ...]) -> list[int]:
        others = self.other_axes(len(shape))
        return [1 if axis in others else n for axis, n in enumerate(shape)]


class BiasAdd(PerChannel, functions=["bias_add"]):
    """x + bias, along the channel axis."""

    def kernel(self, x: Numbers, bias: Numbers) -> Array:
        require_min_rank("x", x, 2)
        require_shape("bias", bias, [x.shape[-1 if self.data_format == "NHWC" else 1]])
        return op.add.kernel(x, bias.reshape(self.channel_shape(x.shape)))

    def grad_x(self, dout: Tensor) -> Tensor:
        return dout

    def grad_bias(self, dout: Tensor) -> Tensor:
        return BiasAddGrad(self.data_format)(dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape(2, 4, min_side=1))
        if x.ndim == 4 and draw.boolean():
            return Call(x, draw.floats(x.shape[-1:]), data_format="NHWC")
        return Call(x, draw.floats(x.shape[1:2]))


class BiasAddGrad(PerChannel):
    """The sum over every axis but the channel's."""

    def kernel(self, dy: Numbers) -> Array:
        require_min_rank("dy", dy, 2)
        return dy.sum(self.other_axes(dy.ndim), dy.dtype)

    def grad(self, dout: Tensor, dy_shape: tuple[int, ...]) -> Tensor:
        return op.BroadcastTo(dy_shape)(op.reshape(dout, self.channel_shape(dy_shape)))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        call = BiasAdd.sample(draw)
        return Call(call.inputs[0], **call.attributes)
