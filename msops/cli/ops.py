"""List the primitives, or describe one.

msops ops
msops ops Conv2D
msops ops --markdown
"""

from __future__ import annotations

import argparse
import functools
import inspect
import io
import sys
from itertools import groupby

from ..core import registry
from ..core.namespaces import lacking
from ..core.primitive import Primitive
from . import UsageError

_PREFACE = """# Operators

Every primitive, by family. `msops ops NAME` describes one in full, and `msops ops --markdown` writes this page from
the registry. In the gradient column, *zero* means that the operator blocks gradients, and *none* that a gradient which
must pass through it is an error. Results that differ from a real release's are listed in
[`known_differences.txt`](../msops/testing/known_differences.txt).
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="a primitive, an old name of one, or its function")
    parser.add_argument("--markdown", action="store_true", help="print the reference page")


def main(options: argparse.Namespace) -> int:
    if options.name:
        known = _all_names()
        if options.name not in known:
            raise UsageError(lacking("ops", options.name, known))
        print(description(known[options.name]))
    elif options.markdown:
        if isinstance(sys.stdout, io.TextIOWrapper):  # the page is the same file on every system
            sys.stdout.reconfigure(encoding="utf-8", newline="\n")
        print(reference(), end="")
    else:
        print(*(f"{cls.name:36} {_summary(cls)}" for cls in registry.primitives()), sep="\n")
    return 0


def description(cls: type[Primitive]) -> str:
    facts = {
        "Inputs": "; ".join(f"{slot.name}: {slot.needs}" for slot in cls.signature().inputs)
        if _has_kernel(cls)
        else "",
        "Outputs": ", ".join(cls.outputs) if len(cls.outputs) > 1 else "",
        "Writes": ", ".join(cls.writes),
        "Gradient": _gradient(cls),
        "Also named": ", ".join(_other_names(cls)),
        "Source": cls.__module__,
    }
    lines = [f"{title + ':':12}{text}" for title, text in facts.items() if text]
    return "\n".join([_usage(cls), "", inspect.getdoc(cls) or "", "", *lines])


def reference() -> str:
    lines = [_PREFACE]
    ours = [cls for cls in registry.primitives() if cls.__module__.startswith("msops.")]
    for module, family in groupby(sorted(ours, key=lambda cls: cls.__module__), lambda cls: cls.__module__):
        lines += [f"## {': '.join(module.split('.')[-2:]).replace('_', ' ').capitalize()}", ""]
        lines += [first_paragraph(sys.modules[module].__doc__), ""]
        lines += ["| Operator | Computes | Gradient | Also named |", "| --- | --- | --- | --- |"]
        for cls in family:
            cells = f"`{_usage(cls)}`", _summary(cls), _gradient(cls), ", ".join(_other_names(cls))
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
        lines.append("")
    return "\n".join(lines)


def _has_kernel(cls: type[Primitive]) -> bool:
    return hasattr(cls, "kernel") or hasattr(cls, "compose")


def _usage(cls: type[Primitive]) -> str:
    """`Name(attributes)(inputs)`."""

    def listed(function: object) -> str:
        parameters = list(inspect.signature(function).parameters.values())[1:]  # type: ignore[arg-type]
        return ", ".join(str(parameter.replace(annotation=parameter.empty)) for parameter in parameters)

    call = next(getattr(cls, name) for name in ("kernel", "compose", "run", "__call__") if hasattr(cls, name))
    return f"{cls.name}({'' if cls.__init__ is Primitive.__init__ else listed(cls.__init__)})({listed(call)})"


def first_paragraph(text: str | None) -> str:
    return " ".join((text or "").partition("\n\n")[0].split())


def _summary(cls: type[Primitive]) -> str:
    return first_paragraph(inspect.getdoc(cls))


def _gradient(cls: type[Primitive]) -> str:
    if cls.blocks_gradient:
        return "zero"
    if not _has_kernel(cls) or cls.__call__ is not Primitive.__call__ and not cls.gradient().rules:
        return "passes"
    return "yes" if cls.gradient().rules else "none"


def _other_names(cls: type[Primitive]) -> list[str]:
    return sorted(name for name, other in _all_names().items() if other is cls and name != cls.name)


@functools.cache
def _all_names() -> dict[str, type[Primitive]]:
    return registry.classes() | registry.functions()
