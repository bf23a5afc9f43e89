"""Dropout of whole channels."""

from ...core.checks import Probability, checked
from ...core.registry import op
from ...core.tensor import Tensor
from ..cell import Cell

__all__ = ["Dropout2d", "Dropout3d"]


class Dropout2d(Cell):
    """In training, zeroes each channel of each image with probability `p`, and divides the rest by 1 - p."""

    primitive_name = "Dropout2D"

    @checked
    def __init__(self, p: Probability = 0.5) -> None:
        super().__init__()
        self.p, self.keep_prob = p, 1 - p
        self.dropout = getattr(op, self.primitive_name)(self.keep_prob)

    def construct(self, x: Tensor) -> Tensor:
        return self.dropout(x)[0] if self.training and self.p else x

    def extend_repr(self) -> str:
        return f"p={self.p}"


class Dropout3d(Dropout2d):
    """Dropout2d for a batch of volumes."""

    primitive_name = "Dropout3D"
