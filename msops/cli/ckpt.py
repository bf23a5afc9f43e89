"""Look into, compare and convert files of weights: .ckpt, .npz and .safetensors.

msops ckpt show FILE
msops ckpt diff A B          the exit status is 1 if they differ
msops ckpt convert IN OUT
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from ..formats import weights
from . import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    for action, files in (show, ["FILE"]), (diff, ["A", "B"]), (convert, ["IN", "OUT"]):
        subparser = actions.add_parser(action.__name__, help=action.__doc__, description=action.__doc__)
        subparser.set_defaults(action=action)
        for name in files:
            subparser.add_argument("files", metavar=name, type=Path, action="append")


def main(options: argparse.Namespace) -> int:
    try:
        return options.action(*options.files)
    except BrokenPipeError:  # no fault of the files
        raise
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}" if error.filename else error) from None
    except (weights.CheckpointError, TypeError, ModuleNotFoundError) as error:
        raise UsageError(error) from None


def show(path: Path) -> int:
    """List names, shapes and dtypes, with totals, NaNs and infinities."""
    values = weights.read(path)
    _print_table([(_printable(name), *_layout(value), _remark(value)) for name, value in values.items()])
    arrays = [value for value in values.values() if not isinstance(value, str)]
    count, size = sum(array.size for array in arrays), sum(array.nbytes for array in arrays)
    faulty = sum(array.dtype.kind in "fc" and not np.isfinite(array).all() for array in arrays)
    print(f"{len(arrays)} tensors, {count:,} values, {size:,} bytes" + f"; {faulty} not finite" * bool(faulty))
    return 0


def diff(a: Path, b: Path) -> int:
    """List the entries that differ, and by how much."""
    left, right = weights.read(a), weights.read(b)
    verdicts = {name: f"only in {a if name in left else b}" for name in {**left, **right}}
    verdicts |= {name: _difference(left[name], right[name]) for name in left if name in right}
    rows = [(_printable(name), verdict) for name, verdict in verdicts.items() if verdict]
    _print_table(rows)
    print(f"{len(rows)} of {len(verdicts)} entries differ" if rows else f"all {len(verdicts)} entries are identical")
    return int(bool(rows))


def convert(source: Path, target: Path) -> int:
    """Write the same values in the format that OUT's suffix names."""
    values = weights.read(source)
    weights.write(target, values)
    print(f"wrote {len(values)} entries to {target}")
    return 0


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)


def _layout(value: Any) -> tuple[str, str]:
    return ("", "str") if isinstance(value, str) else (str(value.shape), str(value.dtype))


def _remark(value: Any) -> str:
    if isinstance(value, str):
        return repr(value)
    if value.size == 1:
        return str(value.flat[0]).replace("nan", "NaN")
    counts = {"NaN": np.isnan(value).sum(), "infinite": np.isinf(value).sum()} if value.dtype.kind in "fc" else {}
    return ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)


def _difference(a: Any, b: Any) -> str:
    """Empty if they are equal. NaN equals NaN here."""
    if _layout(a) != _layout(b):
        return " against ".join(" ".join(_layout(value)).strip() for value in (a, b))
    if isinstance(a, str):
        return "" if a == b else f"{a!r} against {b!r}"
    unequal = (a != b) & ~((a != a) & (b != b))
    if not unequal.any():
        return ""
    largest = np.abs(a[unequal].astype(complex) - b[unequal]).max()
    return f"{unequal.sum():,} of {a.size:,} values differ, by up to {largest:.6g}"


def _print_table(rows: list[Any]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
