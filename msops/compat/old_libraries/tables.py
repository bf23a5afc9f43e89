"""pandas as it was in 1.1."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from .callers import is_library, replace_method
from .patching import alias, repairs, supply, wrap


@repairs("pandas")
def _pandas(pandas: Any) -> None:
    for table in pandas.DataFrame, pandas.Series:
        alias(table, iteritems="items", as_matrix="to_numpy", pad="ffill", backfill="bfill")
    # Not those of a Series: pandas notices a lost write by the count of references, to which a wrapper would add.
    wrap(pandas.DataFrame, "fillna", _fill_by_method)
    wrap(pandas.DataFrame, "drop", _axis_by_position)
    alias(pandas.DataFrame, applymap="map")
    alias(pandas.ExcelWriter, save="close")
    supply(pandas.DataFrame, append=_append_rows)
    supply(pandas.Series, append=_append_values)
    supply(pandas, np=sys.modules["numpy"], value_counts=lambda x, **how: pandas.Series(x).value_counts(**how))
    wrap(pandas, "concat", _axis_by_position)
    wrap(pandas, "read_csv", _read_with_old_options)
    wrap(pandas, "read_table", _read_with_old_options)
    major, groups = int(pandas.__version__.partition(".")[0]), pandas.core.groupby.DataFrameGroupBy
    if major >= 2:
        for kind, names, old in [
            (pandas.DataFrame, "mean median std var sem skew kurt kurtosis sum prod product min max", _all_if_possible),
            (pandas.DataFrame, "corr corrwith cov quantile", _numbers_by_default),
            (groups, "mean median std var sem sum prod quantile cumsum", _numbers_by_default),
        ]:
            for name in names.split():
                replace_method(kind, name, functools.partial(old, getattr(kind, name)))
    if major >= 3:
        wrap(groups, "apply", _apply_with_keys)
        pandas.errors.ChainedAssignmentError.__init__ = _refuse_chained_assignment


def _append_rows(
    frame: Any, other: Any, ignore_index: bool = False, verify_integrity: bool = False, sort: Any = False
) -> Any:
    pandas = sys.modules["pandas"]
    if isinstance(other, (dict, pandas.Series)):
        name = getattr(other, "name", None)
        if name is None and not ignore_index:
            raise TypeError("a row without a name can be appended only with ignore_index=True")
        parts = [pandas.Series(other).to_frame(name).T.infer_objects().rename_axis(frame.index.name)]
    elif isinstance(other, list) and other and not isinstance(other[0], pandas.DataFrame):
        parts = [pandas.DataFrame(other)]
    else:
        parts = other if isinstance(other, list) else [other]
    joined = pandas.concat(
        [frame, *parts], ignore_index=ignore_index, verify_integrity=verify_integrity, sort=bool(sort)
    )
    return joined if len(frame) else joined.infer_objects()  # a table that was only headings has columns of objects


def _append_values(series: Any, to_append: Any, ignore_index: bool = False, verify_integrity: bool = False) -> Any:
    parts = to_append if isinstance(to_append, (list, tuple)) else [to_append]
    joined = sys.modules["pandas"].concat(
        [series, *parts], ignore_index=ignore_index, verify_integrity=verify_integrity
    )
    return joined if len(series) else joined.infer_objects()


def _fill_by_method(fillna: Callable[..., Any], table: Any, *value: Any, method: Any = None, **options: Any) -> Any:
    if method is None:
        return fillna(table, *value, **options)
    fill = {"ffill": table.ffill, "pad": table.ffill, "bfill": table.bfill, "backfill": table.bfill}.get(method)
    if fill is None or any(given is not None for given in (*value, options.pop("value", None))):
        raise ValueError(f"fillna takes a value, or else the method 'ffill' or 'bfill', but got {method!r}")
    return fill(**options)


def _axis_by_position(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """`table.drop("label", 1)` and `concat(tables, 1)`."""
    before = 2 if function.__name__ == "drop" else 1
    return function(*args[:-1], axis=args[-1], **options) if len(args) == before + 1 else function(*args, **options)


def _read_with_old_options(read: Callable[..., Any], source: Any = None, *sep: Any, **options: Any) -> Any:
    if sep:
        [options["sep"]] = sep
    if options.pop("delim_whitespace", False):
        options["sep"] = r"\s+"
    warns, squeezes = options.pop("warn_bad_lines", True), options.pop("squeeze", False)
    if not options.pop("error_bad_lines", True):
        options["on_bad_lines"] = "warn" if warns else "skip"
    table = read(options.pop("filepath_or_buffer", source), **options)
    return table.squeeze("columns") if squeezes else table


def _all_if_possible(reduce: Callable[..., Any], table: Any, *args: Any, **options: Any) -> Any:
    """If a column could not be reduced, the text was left out. Down the columns, numbers held as objects stayed."""
    try:
        return reduce(table, *args, **options)
    except TypeError:
        if options.pop("numeric_only", None) is not None:
            raise
    is_across = (args[0] if args else options.get("axis")) in (1, "columns")
    return reduce(table if is_across else table.infer_objects(), *args, **options, numeric_only=True)


def _numbers_by_default(reduce: Callable[..., Any], table: Any, *args: Any, **options: Any) -> Any:
    """Only columns of numbers counted, if there were any: `groupby(...).sum()` of text alone joined it."""
    values = getattr(table, "_obj_with_exclusions", table)  # of groups, all but the keys
    if any(dtype.kind in "biufc" for dtype in values.dtypes):
        options.setdefault("numeric_only", True)
    return reduce(table, *args, **options)


def _apply_with_keys(apply: Callable[..., Any], groups: Any, *args: Any, **options: Any) -> Any:
    """The function saw the columns that the rows were grouped by, too."""
    caller = sys._getframe(2).f_code.co_filename
    if is_library(caller) or "include_groups" in options or groups._selection is not None:
        return apply(groups, *args, **options)
    return apply(groups[list(groups.obj.columns)], *args, **options)


def _refuse_chained_assignment(_warning: Warning, *_text: Any) -> NoReturn:
    """pandas only warns that the write is lost, and many scripts switch all warnings off."""
    raise RuntimeError(
        'pandas 3 does not pass a write on from a column to its table, as in table["a"][i] = v or '
        'table["a"].fillna(0, inplace=True). Write table.loc[i, "a"] = v, or run: pip install "pandas<3"'
    )
