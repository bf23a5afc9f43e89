"""What all losses share: weighting, and the reduction to one number."""

from typing import Annotated, Any

from ...core.checks import Must, checked
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ..cell import Cell

__all__ = ["LossBase"]

Reduction = Annotated[Any, Must("'mean', 'sum' or 'none'", lambda name: name in ("mean", "sum", "none", None))]


class LossBase(Cell):
    """A subclass computes a loss for each element, and hands it to `get_loss`."""

    @checked
    def __init__(self, reduction: Reduction = "mean") -> None:
        super().__init__()
        self.reduction: Any = reduction or "none"
        self.average, self.reduce = reduction != "sum", reduction in ("mean", "sum")
        self.reduce_mean, self.reduce_sum = op.ReduceMean(), op.ReduceSum()
        self.mul, self.cast = op.Mul(), op.Cast()

    def get_axis(self, x: Tensor) -> tuple[int, ...]:
        return tuple(range(x.ndim))

    def get_loss(self, x: Tensor, weights: Any = 1.0) -> Tensor:
        """Weigh and reduce, in float32."""
        loss = op.cast(x, mstype.float32)
        if not (isinstance(weights, float) and weights == 1):
            loss = loss * op.cast(weights, mstype.float32)
        if self.reduce:
            loss = (self.reduce_mean if self.average else self.reduce_sum)(loss, self.get_axis(loss))
        return op.cast(loss, x.dtype)
