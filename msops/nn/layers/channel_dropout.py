"""Dropout of whole channels."""

from ...core.checks import Probability, checked
from ...core.registry import op
from ...core.tensor import Tensor
from ..cell import Cell

__all__ = ["Dropout2d", "Dropout3d"]


class _ChannelDropout(Cell):
    _primitive_name: str

    @checked
    def __init__(self, p: Probability = 0.5) -> None:
        super().__init__()
        self.keep_prob = 1.0 - p
        setattr(self, self._primitive_name.lower(), getattr(op, self._primitive_name)(self.keep_prob))

    def construct(self, x: Tensor) -> Tensor:
        return getattr(self, self._primitive_name.lower())(x)[0] if self.training and self.keep_prob != 1 else x

    def extend_repr(self) -> str:
        return f"p={1 - self.keep_prob:g}"


class Dropout2d(_ChannelDropout):
    """In training, zeroes each channel of each image with probability `p`, and divides the rest by 1 - p."""

    _primitive_name = "Dropout2D"


class Dropout3d(_ChannelDropout):
    """In training, zeroes each channel of each volume with probability `p`, and divides the rest by 1 - p."""

    _primitive_name = "Dropout3D"
