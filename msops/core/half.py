"""Conversions between float16 and float32, bit for bit as NumPy's.

NumPy converts one element at a time, and takes many times longer over a tiny one, which most gradients are.
"""

from __future__ import annotations

import functools

import numpy as np

from . import context
from .state import state

HALF, SINGLE = np.dtype(np.float16), np.dtype(np.float32)
_FEWEST, _BLOCK = 1 << 11, 1 << 15  # elements: below the first NumPy is quicker, and the second fits in the cache


def converted(x: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """`x.astype(dtype, copy=False)`."""
    convert = _CONVERSIONS.get((x.dtype, dtype)) if x.size >= _FEWEST else None
    if convert is None:
        return x.astype(dtype, copy=False)
    flags, modes = ["external_loop", "buffered"], [["readonly"], ["writeonly", "allocate"]]
    with np.nditer([x, None], flags, modes, [x.dtype, dtype], buffersize=_BLOCK) as blocks:  # type: ignore[arg-type, call-overload, list-item]
        for block, out in blocks:
            convert(block, out)
        return blocks.operands[1]


def as_result(x: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """`converted`, as the device did it. Where float16 overflows, Ascend gave ±65504 and raised its flag."""
    result = converted(x, dtype)
    if dtype != HALF or result is x or context.get_context("device_target") != "Ascend":
        return result
    is_infinite = (result.view(np.uint16) & 0x7FFF) == 0x7C00
    if not is_infinite.any() or not (overflowed := is_infinite & np.isfinite(x)).any():
        return result
    state.saturated = True
    return np.where(overflowed, np.copysign(np.finfo(HALF).max, result), result)


@functools.cache
def _every_half() -> np.ndarray:
    return np.arange(1 << 16, dtype=np.uint16).view(HALF).astype(SINGLE)


def _widen(x: np.ndarray, out: np.ndarray) -> None:
    _every_half().take(x.view(np.uint16), out=out, mode="wrap")


def _round(x: np.ndarray, out: np.ndarray) -> None:
    """Adding 2¹³ times a value's own power of two leaves float32 just the digits that float16 has, properly rounded."""
    size = np.abs(x)
    if not size.max() < 65504:  # there may be an overflow or a NaN
        out[...] = x
        return
    power = size.view(np.uint32) & 0x7F800000
    np.maximum(power, 0x38800000, out=power)  # below 2⁻¹⁴, float16 has fewer digits
    power += 13 << 23
    size += power.view(SINGLE)
    bits = size.view(np.uint32)
    bits -= power  # the digits, with their leading 1
    power >>= 13
    bits += power
    bits -= (127 + 13 - 14) << 10  # the two exponent biases, the shift, and that leading 1
    np.right_shift(x.view(np.uint32), 16, out=power)
    power &= 0x8000
    np.bitwise_or(bits, power, out=out.view(np.uint16), casting="unsafe")


_CONVERSIONS = {(HALF, SINGLE): _widen, (SINGLE, HALF): _round}
