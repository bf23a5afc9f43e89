"""Solvers, factorisations and spectra, as functions."""

from typing import Annotated, Any

import numpy as np

from ...core.checks import PositiveInt, checked, one_of
from ...core.operands import require_rank
from ...core.registry import op
from ...core.tensor import Tensor, wrap

__all__ = ["lu_unpack", "matrix_solve", "orgqr", "stft", "svd"]


def matrix_solve(matrix: Tensor, rhs: Tensor, adjoint: bool = False) -> Tensor:
    """The x for which matrix @ x = rhs. With `adjoint`, the matrix's conjugate transpose takes its place."""
    return op.MatrixSolve(adjoint)(matrix, rhs)


def svd(a: Tensor, full_matrices: bool = False, compute_uv: bool = True) -> Any:
    """The singular values, and with `compute_uv` the left and right singular vectors too."""
    s, u, v = op.Svd(full_matrices, compute_uv)(a)
    return (s, u, v) if compute_uv else s


@checked
def stft(
    x: Tensor,
    n_fft: PositiveInt,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: Annotated[str, one_of("CONSTANT", "REFLECT", "SYMMETRIC")] = "REFLECT",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
) -> Tensor:
    """The short-time Fourier transform. With `center`, the signal is first padded by half a frame at each end."""
    require_rank("x", x, 1, 2)
    hop_length = n_fft // 4 if hop_length is None else hop_length
    win_length = n_fft if win_length is None else win_length
    window = wrap(np.ones(win_length, np.float32)) if window is None else window
    is_complex = "c" in (x.array.dtype.kind, window.array.dtype.kind)
    if center:
        paddings = ((0, 0),) * (x.ndim - 1) + ((n_fft // 2, n_fft // 2),)
        mode = pad_mode.upper()
        x = op.Pad(paddings)(x) if mode == "CONSTANT" else op.MirrorPad(mode)(x, Tensor(paddings))
    onesided = not is_complex if onesided is None else onesided
    return_complex = is_complex if return_complex is None else return_complex
    return op.STFT(n_fft, hop_length, win_length, normalized, onesided, return_complex)(x, window)


def orgqr(x: Tensor, tau: Tensor) -> Tensor:
    """The first columns of the product of the Householder reflections that x and `tau` hold."""
    return op.Orgqr()(x, tau)


def lu_unpack(LU_data: Tensor, LU_pivots: Tensor, unpack_data: bool = True, unpack_pivots: bool = True) -> Any:
    """The matrices P, L and U of a packed factorisation, with None for those that are not asked for."""
    p, lower, upper = op.LuUnpack()(LU_data, LU_pivots)
    return p if unpack_pivots else None, *((lower, upper) if unpack_data else (None, None))
