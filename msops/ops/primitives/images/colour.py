"""Colour spaces."""

import numpy as np

from ....core.operands import Array, Floats, require_rank, require_shape
from ....core.primitive import Primitive
from ....core.sampling import Call, Draw


class HSVToRGB(Primitive):
    """Red, green and blue from hue, saturation and value, all from 0 to 1, on the last axis of a batch of images."""

    def kernel(self, x: Floats) -> Array:
        require_rank("x", x, 4)
        require_shape("x", x, (*x.shape[:3], 3))
        hue, saturation, value = np.split(x, 3, -1)
        sector = (6 * hue + np.array([5, 3, 1], x.dtype)) % 6
        return value * (1 - saturation * np.minimum(sector, 4 - sector).clip(0, 1))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats((*draw.shape(3, 3, 1, 2), 3), 0, 1))
