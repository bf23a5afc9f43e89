"""NumPy 1's promotion, for the project's own code: `0 + np.float16(x)` is float64, and `bytes + 300` is uint16.

NumPy's operators, and its functions of two operands, get a second version, which first casts the scalars so that
NumPy 2 arrives at NumPy 1's dtype. So no source is rewritten, and Python's own arithmetic is untouched.
"""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .callers import StandIn, caller_at, drop_own_frames, is_library, replace_method, wrap_function
from .patching import assign

_ARITHMETIC = "add sub mul truediv floordiv mod divmod pow lshift rshift and or xor"
_METHODS = [f"__{side}{name}__" for name in _ARITHMETIC.split() for side in ("", "r", "i")]
_COMPARISONS = ["__lt__", "__le__", "__eq__", "__ne__", "__gt__", "__ge__"]
_METHODS += _COMPARISONS
#: Among these nothing was promoted otherwise. Python loops over indices and boxes are full of them.
_WIDEST = {np.int64, np.float64}
_QUICK = re.compile(r"__(r?(add|sub|mul|truediv|floordiv|mod)|lt|le|eq|ne|gt|ge)__")
_SCALAR_TYPES = {np.dtype(code).type for code in "?" + np.typecodes["AllInteger"] + np.typecodes["AllFloat"]}
_PYTHON_TYPES = {bool, int, float, complex}
_RANK_OF_KIND = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 2}
#: The others took the first of their loops that would do, and the signed one came first: `bytes // 300` is int16.
_KEEP_UNSIGNED = re.compile(r"__(r?(add|sub|mul)|i\w+)__|add|subtract|multiply|f?m(ax|in)(imum)?|clip|where")
#: Beside an array of one of these dtypes, a Python number in its range never made a difference.
_HARMLESS = {np.dtype(code): (np.iinfo(code).min, np.iinfo(code).max) for code in np.typecodes["AllInteger"]}
_HARMLESS |= {np.dtype(np.float32): (-(2**15), 2**16 - 1), np.dtype(np.float64): (-(2**63), 2**63)}
_BOUNDS = {"a_min", "a_max", "min", "max"}  # of `clip`

_originals: dict[tuple[type, str], Any] = {}


def restore() -> None:
    if _originals:
        return
    kinds: list[type] = [np.ndarray, *_SCALAR_TYPES]
    _originals.update({(kind, name): getattr(kind, name) for kind in kinds for name in _METHODS if hasattr(kind, name)})
    for kind, name in _originals:
        if kind is np.int64 and name in _COMPARISONS:  # NumPy 1 too chose a dtype that held the number
            continue
        if kind in _WIDEST and _QUICK.fullmatch(name):
            assign(kind, name, _quick_operator(kind, name))
        else:
            replace_method(kind, name, _old_operator(kind, name))
    replace_method(np.ndarray, "clip", StandIn(np.ndarray.clip, _old_function("clip", slice(3))))

    ufuncs = {name: value for name, value in vars(np).items() if isinstance(value, np.ufunc) and name != "ldexp"}
    operands = {name: slice(2) for name, ufunc in ufuncs.items() if ufunc.nin == 2 and not ufunc.signature}
    for name, positions in (operands | {"where": slice(1, 3), "clip": slice(3)}).items():
        wrap_function(np, name, _old_function(name, positions))


# The rules


def as_promoted(operands: Sequence[Any], keeps_unsigned: bool = True) -> Sequence[Any]:
    """The operands, with their scalars in the dtype that NumPy 1 would have computed in.

    Among scalars, a Python number counted as 64 bits. Beside an array, a scalar of no higher kind counted as the
    smallest dtype that holds its value, whatever its own. A 0-d array is a scalar.
    """
    if len(operands) == 2 and (_is_harmless(*operands) or _is_harmless(*operands[::-1])):
        return operands
    given = [np.asarray(x) if isinstance(x, (list, tuple)) else x for x in operands]
    arrays = [x.dtype for x in given if isinstance(x, np.ndarray) and x.ndim]
    scalars = [np.asarray(x) for x in given if _is_scalar(x)]
    dtypes = [*arrays, *[x.dtype for x in scalars]]
    known = len(dtypes) + sum(x is None for x in given)
    if not scalars or known < len(given) or any(dtype.kind not in _RANK_OF_KIND for dtype in dtypes):
        return operands
    if not arrays or _rank(dtypes) > _rank(arrays):
        return [np.asarray(x)[()] if type(x) in _PYTHON_TYPES else x for x in operands]
    own = common = functools.reduce(np.promote_types, arrays)
    for scalar in scalars:
        common = _wide_enough(common, scalar, keeps_unsigned)
    # A Python number that fits stays as it is, since `x ** 2` has a path of its own.
    return [_cast(x, common) if _is_scalar(x) and (common != own or hasattr(x, "dtype")) else x for x in operands]


def _is_harmless(array: Any, other: Any) -> bool:
    """A quick answer for the usual operands."""
    if type(array) is not np.ndarray or not array.ndim:
        return False
    if type(other) in (int, float):
        lowest, highest = _HARMLESS.get(array.dtype, (0, 0))
        return lowest < other <= highest or (other == 0 and array.dtype.kind != "b")
    return getattr(other, "dtype", None) is array.dtype or (type(other) is np.ndarray and other.ndim > 0)


def _is_scalar(x: Any) -> bool:
    return (
        type(x) in _PYTHON_TYPES
        or type(x) in _SCALAR_TYPES
        or isinstance(x, np.integer)
        or (type(x) is np.ndarray and not x.ndim)
    )


def _rank(dtypes: list[np.dtype]) -> int:
    return max([_RANK_OF_KIND[dtype.kind] for dtype in dtypes])


def _wide_enough(dtype: np.dtype, scalar: np.ndarray, keeps_unsigned: bool) -> np.dtype:
    smallest = np.min_scalar_type(scalar)
    wants_sign = dtype.kind == "i" or not (keeps_unsigned or np.can_cast(smallest, dtype))
    if wants_sign and smallest.kind == "u" and int(scalar) < 1 << (8 * smallest.itemsize - 1):
        smallest = np.dtype(f"i{smallest.itemsize}")
    return np.promote_types(dtype, smallest)


def _cast(scalar: Any, dtype: np.dtype) -> Any:
    return scalar.astype(dtype) if hasattr(scalar, "dtype") else dtype.type(scalar)


def _plain_exponent(base: Any, exponent: Any, in_place: bool) -> Any:
    """A few powers of an array, even a 0-d one, went to functions such as `square`. For those, a Python number."""
    if not (_is_scalar(exponent) and np.asarray(exponent).dtype.kind in "iuf"):
        return None
    number = np.asarray(exponent).item()
    if base.dtype.kind in "fc":
        return number if number in (-1, 0, 0.5, 1, 2) else None
    return (2 if in_place else number) if number == 2 else None


# The project's versions


def _quick_operator(kind: type, name: str) -> Callable[..., Any]:
    """It asks who is calling only where that matters. A division by zero does, for the line that its warning names."""
    original, old, alike = _originals[kind, name], _old_operator(kind, name, depth=2), {int, float, *_WIDEST}
    never_divides, divides_by_other = not re.search("div|mod", name), not name.startswith("__r")

    def operator(self: Any, other: Any) -> Any:
        if type(other) in alike and (never_divides or (other if divides_by_other else self)):
            try:
                return original(self, other)
            except OverflowError:  # an int past 64 bits
                pass
        caller = sys._getframe().f_back
        return (original if caller is None or is_library(caller.f_code.co_filename) else old)(self, other)

    return operator


def _old_operator(kind: type, name: str, depth: int = 1) -> Callable[..., Any]:
    original, keeps_unsigned = _originals[kind, name], bool(_KEEP_UNSIGNED.fullmatch(name))
    is_power = kind is np.ndarray and name in ("__pow__", "__ipow__")
    wider = {} if kind is np.ndarray else {of: np.promote_types(kind, of).type for of in _PYTHON_TYPES}

    def operator(self: Any, other: Any, *modulus: Any) -> Any:
        if (common := wider.get(type(other))) and not (type(other) is int and other >= 1 << 63):
            self = self if common is kind else common(self)  # the usual case, by a short cut
        elif is_power and (exponent := _plain_exponent(self, other, name == "__ipow__")) is not None:
            other = exponent
        elif kind is np.ndarray or type(other) is not kind:
            self, other = as_promoted((self, other), keeps_unsigned)
            if wider and type(other) in _SCALAR_TYPES:  # the narrower of two scalars would decline
                self = self.astype(np.result_type(self, other))
        method = _originals.get((type(self), name), original)
        try:
            return caller_at(sys._getframe(depth))(method, self, other, *modulus)
        except BaseException as error:
            drop_own_frames(error)
            raise

    return operator


def _old_function(name: str, operands: slice) -> Callable[..., Any]:
    keeps_unsigned = bool(_KEEP_UNSIGNED.fullmatch(name))

    def promoting(function: Callable[..., Any], /, *given: Any, **named: Any) -> Any:
        args = list(given)
        if not named:
            args[operands] = as_promoted(args[operands], keeps_unsigned)
        elif named.get("dtype") is None and "signature" not in named:
            bounds = [bound for bound in named if bound in _BOUNDS]
            promoted = list(as_promoted([*args[operands], *map(named.get, bounds)], keeps_unsigned))
            named.update({bound: promoted.pop() for bound in reversed(bounds)})
            args[operands] = promoted
        return function(*args, **named)

    return promoting
