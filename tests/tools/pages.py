"""The manual's reference pages."""

import importlib
import inspect
from collections.abc import Iterable, Iterator
from itertools import groupby
from types import ModuleType
from typing import Any

from msops import Tensor, nn, numpy, ops
from msops.cli import differences
from msops.cli import ops as operators
from msops.cli.ops import first_paragraph
from msops.core.namespaces import homes_in

_GENERATED = "`help` tells more about each. `python tests/tools/regenerate.py` writes this page from the source."


def pages() -> dict[str, str]:
    instances = "A ready-made instance of an [operator](../operators.md) is listed with its inputs."
    return {
        "operators.md": operators.reference(),
        "differences.md": differences.reference(),
        "reference/layers.md": _page("Layers", "Every name of `nn`, by family.", _families(nn)),
        "reference/functions.md": _page(
            "Functions", f"Every name of `ops.functional` and `ops.composite`. {instances}", _functions()
        ),
        "reference/numpy.md": _page("NumPy's functions", "Every function of `mindspore.numpy`.", _families(numpy)),
        "reference/tensor.md": _page("Tensor", "Every property and method of a tensor.", _tensor()),
    }


def _page(title: str, preface: str, sections: Iterable[str]) -> str:
    return "\n".join([f"# {title}\n\n{preface}\n{_GENERATED}\n", *sections])


def _section(title: str, rows: Iterable[tuple[str, Any]], about: str = "") -> str:
    lines = [f"## {title}", "", *([about, ""] if about else []), "| Name | What it is |", "| --- | --- |"]
    for usage, value in rows:
        cells = f"`{usage}`", first_paragraph(inspect.getdoc(value))
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join([*lines, ""])


def _usage(name: str, value: Any, skipped: int = 0) -> str:
    parameters = list(inspect.signature(value).parameters.values())[skipped:]
    return name + str(inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters]))


def _families(package: ModuleType) -> Iterator[str]:
    homes = homes_in(package.__name__)
    names = [name for name in package.__all__ if name[0] != "_" and callable(getattr(package, name))]
    for home, family in groupby(sorted(names, key=homes.get), homes.get):
        title = ": ".join(home.split(".")[2:]).replace("_", " ").capitalize()
        rows = ((_usage(name, getattr(package, name)), getattr(package, name)) for name in family)
        yield _section(title, rows, first_paragraph(importlib.import_module(home).__doc__))


def _functions() -> Iterator[str]:
    yield from _families(ops.functional)
    yield from _families(ops.composite)


def _tensor() -> Iterator[str]:
    own = {name: inspect.getattr_static(Tensor, name) for name in dir(Tensor) if name[0] != "_"}
    yield _section("Properties", ((name, value) for name, value in own.items() if isinstance(value, property)))
    rows = [(name, getattr(Tensor, name), 0 if isinstance(value, staticmethod) else 1) for name, value in own.items()]
    yield _section("Methods", ((_usage(*row), row[1]) for row in rows if inspect.isfunction(row[1])))
