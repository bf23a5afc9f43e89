"""Turning a plane of two axes, and putting one together from its windows."""

from collections.abc import Sequence
from typing import Any

from ...core.checks import checked
from ...core.operands import normal_axes
from ...core.registry import op
from ...core.tensor import Tensor

__all__ = ["col2im", "rot90"]


def col2im(
    input_x: Tensor, output_size: Tensor, kernel_size: Any, dilation: Any, padding_value: Any, stride: Any
) -> Tensor:
    """Add each window's column back into its place in an image of `output_size`."""
    return op.Col2Im(kernel_size, dilation, padding_value, stride)(input_x, output_size)


@checked
def rot90(x: Tensor, k: int, dims: Sequence[int]) -> Tensor:
    """x after k quarter turns from the first of two axes towards the second."""
    axes = normal_axes(dims, x.ndim)
    if len(axes) != 2 or axes[0] == axes[1]:
        error = RuntimeError if len(axes) == 2 else ValueError
        raise error(f"For 'rot90', 'dims' must be two different axes, but got {dims}")
    for _ in range(k % 4):
        x = op.ReverseV2(axes[1:])(x).swapaxes(*axes)
    return x
