"""Look into, compare and convert files of weights: .ckpt, .mindir, .npz and .safetensors.

msops ckpt show FILE
msops ckpt diff A B          the exit status is 1 if they differ
msops ckpt convert IN OUT    with --force, OUT may exist; a .mindir can also become an .onnx
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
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
        if action is convert:
            subparser.add_argument("--force", action="store_true", help="replace OUT if it exists")


def main(options: argparse.Namespace) -> int:
    try:
        if options.action is convert and not options.force and os.path.lexists(options.files[1]):
            raise UsageError(f"{options.files[1]} exists already; pass --force to replace it")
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
    for name, text in weights.metadata(path).items():
        print(f"metadata: {name!r} is {text!r}")
    arrays = [value for value in values.values() if not isinstance(value, str)]
    count, size = sum(array.size for array in arrays), sum(array.nbytes for array in arrays)
    faulty = sum(any(_faults(array).values()) for array in arrays)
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
    """Write the same values in the format that OUT's suffix names; or the whole graph of a .mindir as .onnx."""
    if target.suffix.lower() == ".onnx":
        return _convert_graph(source, target)
    values, notes = weights.read(source), weights.metadata(source)
    weights.write(target, values, source)
    print(f"wrote {len(values)} entries to {target}")
    if lost := sorted(notes.keys() - weights.metadata(target).keys()):
        print(f"only safetensors has metadata, so this is left out: {', '.join(map(_printable, lost))}")
    return 0


def _convert_graph(source: Path, target: Path) -> int:
    from ..formats import mindir, onnx
    from ..nn.layers.compiled import GraphCell

    if source.suffix.lower() != ".mindir":
        raise UsageError(f"{source} has no graph, which ONNX needs; only a .mindir has one")
    net = GraphCell(mindir.read(source))
    try:
        onnx.write(target, net, net.graph.examples(), net.get_parameters(), source.name, source)
    except (RuntimeError, ValueError, IndexError, MemoryError) as error:  # it cannot be exported, or does not even run
        raise UsageError(error) from None
    print(f"wrote the graph and its weights to {target}")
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
    return ", ".join(f"{count} {kind}" for kind, count in _faults(value).items() if count)


def _faults(array: np.ndarray) -> dict[str, int]:
    tests = {"NaN": np.isnan, "infinite": np.isinf} if array.dtype.kind in "fc" else {}
    return {kind: sum(int(test(piece).sum()) for piece in _pieces(array)) for kind, test in tests.items()}


def _pieces(array: np.ndarray, size: int = 2**16) -> Iterator[np.ndarray]:
    """The elements in C order, a few at a time, so that nothing as large as the array is made."""
    flat = array.reshape(-1) if array.flags.c_contiguous else array.flat
    return (flat[start : start + size] for start in range(0, array.size, size))


def _difference(a: Any, b: Any) -> str:
    """Empty if they are equal. NaN equals NaN here."""
    if _layout(a) != _layout(b):
        return " against ".join(" ".join(_layout(value)).strip() for value in (a, b))
    if isinstance(a, str):
        return "" if a == b else f"{a!r} against {b!r}"
    count, gaps = 0, []
    for x, y in zip(_pieces(a), _pieces(b)):
        if (unequal := (x != y) & ~((x != x) & (y != y))).any():
            count += int(unequal.sum())
            gaps.append(_largest_gap(x[unequal], y[unequal]))
    return f"{count:,} of {a.size:,} values differ, by up to {np.max(gaps):.6g}" if count else ""


def _largest_gap(x: np.ndarray, y: np.ndarray) -> float:
    if x.dtype.kind in "biu":  # a float would not tell large neighbours apart
        return float((np.maximum(x, y).astype(np.uint64) - np.minimum(x, y).astype(np.uint64)).max())
    with np.errstate(all="ignore"):
        return np.abs(x.astype(np.result_type(x, float)) - y).max() if x.dtype.kind in "fc" else np.nan


def _print_table(rows: list[Any]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
