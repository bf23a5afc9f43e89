"""NumPy as it was up to 1.19."""

from __future__ import annotations

import functools
import math
import sys
import warnings
from collections.abc import Callable
from typing import Any

from .patching import alias, assign, is_library, repairs, supply, wrap

_RENAMED = {
    **dict.fromkeys(["Inf", "Infinity", "infty", "PINF"], "inf"),
    **dict.fromkeys(["NaN", "NAN"], "nan"),
    **dict.fromkeys(["complex_", "cfloat"], "complex128"),
    **dict.fromkeys(["unicode_", "str0"], "str_"),
    **dict.fromkeys(["string_", "bytes0"], "bytes_"),
    "float_": "float64",
    "longfloat": "longdouble",
    "singlecomplex": "complex64",
    "bool8": "bool_",
    "int0": "intp",
    "uint0": "uintp",
    "product": "prod",
    "cumproduct": "cumprod",
    "alltrue": "all",
    "sometrue": "any",
    "round_": "round",
    "trapz": "trapezoid",
    "mat": "asmatrix",
    "row_stack": "vstack",
}


@repairs("numpy")
def _numpy(np: Any) -> None:
    _restore_names(np)
    _restore_methods(np)
    _restore_ragged_arrays(np)
    _restore_plane_cross(np)
    wrap(np, "fromstring", functools.partial(_from_bytes_too, np))
    if int(np.__version__.partition(".")[0]) >= 2:
        from . import promotion  # it imports NumPy

        promotion.restore()
        np.set_printoptions(legacy="1.25")  # a log says 0.5, not np.float64(0.5)


def _restore_names(np: Any) -> None:
    def asfarray(a: Any, dtype: Any = np.float64) -> Any:
        return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else np.float64)

    def in1d(ar1: Any, ar2: Any, assume_unique: bool = False, invert: bool = False) -> Any:
        return np.isin(np.ravel(ar1), ar2, assume_unique, invert)

    alias(np, **_RENAMED)
    supply(np, **{kind.__name__: kind for kind in (bool, int, float, complex, object, str)}, long=int, unicode=str)
    supply(np, NINF=-np.inf, PZERO=0.0, NZERO=-0.0, math=math, warnings=warnings, asfarray=asfarray, in1d=in1d)
    supply(np, asscalar=lambda a: a.item(), alen=lambda a: len(np.atleast_1d(a)), msort=lambda a: np.sort(a, axis=0))
    for name in "VisibleDeprecationWarning", "ComplexWarning", "RankWarning", "AxisError":
        if hasattr(np.exceptions, name):
            supply(np, **{name: getattr(np.exceptions, name)})
    supply(np.lib, pad=np.pad)


def _restore_methods(np: Any) -> None:
    def itemset(array: Any, *index_and_value: Any) -> None:
        *index, value = index_and_value or (None,)
        position = tuple(index) if len(index) > 1 else index[0] if index else 0
        if not index_and_value or (not index and array.size != 1):
            raise ValueError("itemset takes a value, after an index unless the array has one element")
        (array if isinstance(position, tuple) else array.flat)[position] = value

    methods = {
        "tostring": np.ndarray.tobytes,
        "itemset": itemset,
        "newbyteorder": lambda array, order="S": array.view(array.dtype.newbyteorder(order)),
        "ptp": lambda array, *args, **kwargs: np.ptp(np.asarray(array), *args, **kwargs),
    }
    for name, method in methods.items():
        if not hasattr(np.zeros(1), name):  # the class may keep a stub that only raises
            assign(np.ndarray, name, method)

    # float(loss.asnumpy()) of a loss with shape (1,).
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            float(np.zeros(1))
    except TypeError:
        for name in "__float__", "__int__", "__complex__":
            wrap(np.ndarray, name, lambda convert, x: convert(np.asarray(x).reshape(()) if x.size == 1 else x))


def _restore_ragged_arrays(np: Any) -> None:
    """Rows of unequal length made an array of objects, and `copy=False` copied if it had to."""
    strict = np.array

    @functools.wraps(strict)
    def array(*args: Any, **kwargs: Any) -> Any:
        try:
            return strict(*args, **kwargs)
        except ValueError as error:
            if is_library(sys._getframe(1).f_code.co_filename):  # today's libraries count on the error
                raise
            if "avoid copy" in str(error):
                return strict(*args, **{**kwargs, "copy": None})
            if "inhomogeneous" not in str(error) or len(args) > 1 or kwargs.get("dtype") is not None:
                raise
        warnings.warn("rows of unequal length make an array of objects", np.VisibleDeprecationWarning, stacklevel=2)
        return strict(*args, **{**kwargs, "dtype": object})

    np.array = array


def _restore_plane_cross(np: Any) -> None:
    """A vector of two numbers lay in the plane z = 0, and two such had only z for their product."""

    def in_space(vectors: Any, axis: int) -> Any:
        vectors = np.moveaxis(vectors, axis, -1)
        return np.insert(vectors, 2, 0, -1) if vectors.shape[-1] == 2 else vectors

    def cross(strict: Any, a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: Any = None) -> Any:
        if axis is not None:
            axisa = axisb = axisc = axis
        lengths = {np.shape(a)[axisa], np.shape(b)[axisb]} if np.ndim(a) and np.ndim(b) else set()
        if 2 not in lengths:
            return strict(a, b, axisa, axisb, axisc)
        product = strict(in_space(np.asarray(a), axisa), in_space(np.asarray(b), axisb))
        return product[..., 2] if lengths == {2} else np.moveaxis(product, -1, axisc)

    wrap(np, "cross", cross)


def _from_bytes_too(
    np: Any, parse: Callable[..., Any], string: Any, dtype: Any = float, count: int = -1, sep: str = "", **more: Any
) -> Any:
    if sep:
        return parse(string, dtype, count, sep=sep, **more)
    return np.frombuffer(string.encode() if isinstance(string, str) else string, dtype, count, **more).copy()
