"""Putting an image together from its windows."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....core.checks import NonNegativeInt, PositiveInt
from ....core.operands import Array, NumberTensor, Shape, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap

Sides = PositiveInt | tuple[PositiveInt, PositiveInt] | list[PositiveInt]
Margins = NonNegativeInt | tuple[NonNegativeInt, NonNegativeInt] | list[NonNegativeInt]


@attributes
class Col2Im(Primitive):
    """Adds windows, given as (batch, channel, place in the window, window), into images of `output_size`."""

    kernel_size: Sides
    dilation: Sides = 1
    padding: Margins = 0
    stride: Sides = 1

    def compose(self, x: NumberTensor, output_size: Shape) -> Tensor:
        require_rank("x", x, 4)
        height, width = output_size
        pixels = self.pixels(height, width)
        require_shape("x", x, (*x.shape[:2], *pixels.shape))
        summed = op.UnsortedSegmentSum()(op.transpose(x, (2, 3, 0, 1)), wrap(pixels), height * width)
        return op.reshape(op.transpose(summed, (1, 2, 0)), (*x.shape[:2], height, width))

    def pixels(self, height: int, width: int) -> Array:
        """The pixel under each place of each window. Padding is -1, which a segment sum drops."""
        kernel, dilation, padding, stride = (
            np.broadcast_to(sides, 2) for sides in (self.kernel_size, self.dilation, self.padding, self.stride)
        )
        image = np.pad(np.arange(height * width).reshape(height, width), padding[:, None], constant_values=-1)
        windows = sliding_window_view(image, tuple(dilation * (kernel - 1) + 1))
        return windows[:: stride[0], :: stride[1], :: dilation[0], :: dilation[1]].reshape(-1, kernel.prod()).T

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        attributes = {name: draw.integer(1, 2) for name in ("kernel_size", "dilation", "stride")}
        attributes["padding"] = draw.integer(0, 1)
        size = draw.ints((2,), 3, 4)
        return Call(draw.floats((1, 2, *cls(**attributes).pixels(*size).shape)), size, **attributes)
