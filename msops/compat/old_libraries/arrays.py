"""NumPy as it was up to 1.19."""

from __future__ import annotations

import functools
import importlib
import inspect
import math
import sys
import warnings
from collections.abc import Callable, Iterator, ValuesView
from typing import Any

from .callers import wrap_function
from .patching import alias, assign, repairs, supply, wrap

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
_INNER_MODULES = (
    "arraypad arraysetops function_base histograms index_tricks nanfunctions polynomial shape_base twodim_base "
    "type_check ufunclike utils"
)


def _inner_module(name: str) -> dict[str, Any]:
    """Editors completed a name with the module that defined it. NumPy 2 made those private."""
    private = importlib.import_module(f"numpy.lib._{name}_impl")
    names = {name: value for name, value in vars(private).items() if name == "__all__" or not name.startswith("__")}
    return {**names, "__getattr__": functools.partial(_from_numpy, None)}


def _from_numpy(own: Callable[[str], Any] | None, name: str) -> Any:
    """For an inner module's `__getattr__`: whatever we have put back in `numpy` itself."""
    if not name.startswith("_") and name in vars(np := sys.modules["numpy"]):
        return vars(np)[name]
    if own is None:
        raise AttributeError(f"NumPy has no {name!r}")
    return own(name)


REMOVED_MODULES = {f"numpy.lib.{name}": functools.partial(_inner_module, name) for name in _INNER_MODULES.split()}


def _offer_old_names(module: Any) -> None:
    module.__getattr__ = functools.partial(_from_numpy, vars(module).get("__getattr__"))


for _inner in "core", "core.numeric", "core.fromnumeric", "core.umath", "lib.npyio", "lib.stride_tricks":
    repairs(f"numpy.{_inner}")(_offer_old_names)


@repairs("numpy")
def _numpy(np: Any) -> None:
    _restore_names(np)
    _restore_methods(np)
    _restore_dtype_names(np)
    _restore_arguments(np)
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
    for name in _INNER_MODULES.split():
        if not hasattr(np.lib, name):
            supply(np.lib, **{name: importlib.import_module(f"numpy.lib.{name}")})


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


def _restore_dtype_names(np: Any) -> None:
    families = {"int": (8, 16, 32, 64), "uint": (8, 16, 32, 64), "float": (16, 32, 64), "complex": (64, 128)}
    types = {family: [getattr(np, f"{family}{bits}") for bits in sizes] for family, sizes in families.items()}
    supply(np, sctypes={**types, "others": [bool, object, bytes, str, np.void]}, cast=_Casts(np))
    alias(np, typeDict="sctypeDict")

    def obj2sctype(rep: Any, default: Any = None) -> Any:
        if isinstance(rep, type) and issubclass(rep, np.generic):
            return rep
        try:
            return np.dtype(rep.dtype if isinstance(rep, np.ndarray) else rep).type
        except (TypeError, ValueError):
            return default

    supply(np, obj2sctype=obj2sctype, sctype2char=lambda rep: np.dtype(obj2sctype(rep)).char)
    supply(np, issubsctype=lambda one, other: issubclass(obj2sctype(one), obj2sctype(other)))
    for kind in (np.bool_, *types["int"], *types["uint"], *types["float"]):  # "Complex64" counted its bits otherwise
        name = np.dtype(kind).name.capitalize()
        np.sctypeDict.update({name: kind, name.replace("Uint", "UInt"): kind})


class _Casts:
    """`np.cast["float32"](x)`."""

    def __init__(self, np: Any) -> None:
        self.np = np

    def __getitem__(self, dtype: Any) -> Callable[[Any], Any]:
        return lambda x: self.np.asarray(x).astype(dtype)


def _restore_arguments(np: Any) -> None:
    def from_an_iterator(stack: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return stack(*[list(x) if isinstance(x, (Iterator, ValuesView)) else x for x in args], **kwargs)

    def saving(save: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        def as_array(x: Any) -> Any:
            return _lenient_array(np, np.asanyarray, x) if isinstance(x, (list, tuple)) else x

        return save(*map(as_array, args), **{name: as_array(x) for name, x in kwargs.items()})

    def renaming(old: str, new: str) -> Callable[..., Any]:
        return lambda call, *args, **kwargs: call(*args, **{new if k == old else k: v for k, v in kwargs.items()})

    for name in "stack", "hstack", "vstack", "dstack", "column_stack":
        wrap_function(np, name, from_an_iterator)
    for name in "percentile", "quantile", "nanpercentile", "nanquantile":
        wrap_function(np, name, renaming("interpolation", "method"))
    if "shape" in inspect.signature(np.reshape).parameters:
        wrap_function(np, "reshape", renaming("newshape", "shape"))
    for name in "save", "savez", "savez_compressed":
        wrap_function(np, name, saving)
    for name in "array", "asarray":
        wrap_function(np, name, functools.partial(_lenient_array, np))


def _lenient_array(
    np: Any, strict: Callable[..., Any], object: Any, dtype: Any = None, *args: Any, **kwargs: Any
) -> Any:
    """Rows of unequal length made an array of objects, `copy=False` copied if it had to, and an int wrapped round."""
    try:
        return strict(object, dtype, *args, **kwargs)
    except OverflowError:
        if dtype is None or (wide := strict(object, None, *args, **kwargs)).dtype.kind not in "iu":
            raise
        return wide.astype(dtype)
    except ValueError as error:
        if "avoid copy" in str(error):
            return strict(object, dtype, *args, **{**kwargs, "copy": None})
        if "inhomogeneous" not in str(error) or dtype is not None:
            raise
    warnings.warn("rows of unequal length make an array of objects", np.VisibleDeprecationWarning, stacklevel=3)
    return strict(object, "O", *args, **kwargs)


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
