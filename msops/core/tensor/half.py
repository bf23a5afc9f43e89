"""Conversions: between float16 and float32 bit for bit as NumPy's, and to integers alike on every processor.

NumPy converts one float16 at a time, and takes many times longer over a tiny one, which most gradients are.
"""

from __future__ import annotations

import functools

import numpy as np

from ..settings import differences
from ..state import state
from ..tuning.blocks import BLOCK, in_blocks

HALF, SINGLE = np.dtype(np.float16), np.dtype(np.float32)
_SMALLEST_NORMAL, _LARGEST_POWER = np.float32(2**-14), np.float32(2**15)
_FEWEST = 1 << 11  # elements: below that NumPy is quicker
with np.errstate(invalid="ignore"):
    _SATURATES = bool(np.array(np.inf, SINGLE).astype(np.int32) > 0)  # as ARM does


def converted(x: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """`x.astype(dtype, copy=False)`, as on x86."""
    if x.dtype is dtype:
        return x
    if _SATURATES and x.dtype.kind == "f" and dtype.kind in "iu":
        return _truncated(x, dtype)
    convert = _CONVERSIONS.get((x.dtype, dtype)) if x.size >= _FEWEST else None
    if convert is None:
        return x.astype(dtype, copy=False)
    return in_blocks(convert, x, dtype=dtype, most=BLOCK // 2)


def as_result(x: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """`converted`, as the device did it. Where float16 overflows, Ascend gave ±65504 and raised its flag."""
    result = converted(x, dtype)
    if dtype != HALF or result is x or not differences.HALF_SATURATES:
        return result
    is_infinite = (result.view(np.uint16) & 0x7FFF) == 0x7C00
    if not is_infinite.any() or not (overflowed := is_infinite & np.isfinite(x)).any():
        return result
    state.saturated = True
    return np.where(overflowed, np.copysign(np.finfo(HALF).max, result), result)


def rounded_wide(x: np.ndarray) -> np.ndarray:
    """What `as_result` gives in float16, widened again."""
    if x.size < _FEWEST or x.dtype != SINGLE:
        return converted(as_result(np.asarray(x), HALF), SINGLE)
    are_large: list[bool] = []
    result = in_blocks(lambda x, out: are_large.append(_round_wide(x, out)), x, most=BLOCK // 2)
    return converted(as_result(x, HALF), SINGLE) if any(are_large) else result


def _truncated(x: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """C leaves open what a float becomes in an integer that cannot hold it, and on ARM it varies with the length.

    x86 goes through int32 or int64, takes the lowest value for what that cannot hold either, and then wraps.
    """
    through = np.dtype(np.int32 if np.can_cast(dtype, np.int32) else np.int64)
    x, limit = x.astype(np.float64), 2.0 ** (8 * through.itemsize - 1)
    if dtype == np.uint64:
        x = np.where(x >= limit, x - 2 * limit, x)
    return np.where(abs(x) < limit, x, -limit).astype(through).astype(dtype)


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
    addend = size.clip(_SMALLEST_NORMAL, np.float32(np.inf)).view(np.uint32)  # below that, float16 has fewer digits
    addend >>= 23
    # The addend's own last bits hold float16's exponent, less the leading 1 of the digits that will join it there.
    addend *= (1 << 23) + (1 << 10)
    addend += (13 << 23) - ((127 - 14) << 10)
    size += addend.view(SINGLE)
    bits = out.view(np.uint16)
    np.multiply(np.signbit(x), np.uint16(0x8000), out=bits)
    np.add(bits, size.view(np.uint32), out=bits, dtype=np.uint16, casting="unsafe")


def _round_wide(x: np.ndarray, out: np.ndarray) -> bool:
    """Likewise, with an addend that is large enough for either sign. It gives up, with True, near an overflow."""
    bits = x.view(np.uint32) & 0x7F800000
    addend = bits.view(SINGLE)
    if bits.max() >= _LARGEST_POWER.view(np.uint32):
        return True
    addend.clip(_SMALLEST_NORMAL, _LARGEST_POWER, out=addend)
    addend *= 1.5 * 2**13
    np.add(x, addend, out=out)
    out -= addend
    signs = np.bitwise_and(x.view(np.uint32), 0x80000000, out=bits)  # which a zero has just lost
    np.bitwise_or(out.view(np.uint32), signs, out=out.view(np.uint32))
    return False


_CONVERSIONS = {(HALF, SINGLE): _widen, (SINGLE, HALF): _round}
