"""What tests and libraries took from the insides of `mindspore.scipy`."""

from collections.abc import Sequence

from ..core.registry import op
from ..core.tensor import Tensor
from ..ops.functional import matrix_band_part
from ..scipy.ops import transposed as _nd_transpose

__all__ = ["_nd_transpose", "matrix_band_part", "matrix_set_diag"]


def matrix_set_diag(
    input_x: Tensor, diagonal: Tensor, k: int | Sequence[int] = 0, alignment: str = "RIGHT_LEFT"
) -> Tensor:
    """MatrixSetDiagV3 as a function."""
    return op.MatrixSetDiagV3(alignment)(input_x, diagonal, k)
