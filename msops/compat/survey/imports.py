"""The imports that would fail, other than those of `mindspore`, and why."""

from __future__ import annotations

import functools
import importlib.util
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ...core.namespaces import nearest
from .. import cloud
from ..old_libraries import REMOVED_MODULES
from . import packages, probe
from .choice import Program
from .project import Disk
from .sources import Source
from .uses import Use

_MODULE_FILES = ".py", ".pyc", ".pyx", ".so", ".pyd"  # the last three come of a build, for which a README asks
_BINDS_UNSEEN = re.compile(r"import +\*|__getattr__|globals\(\)|vars\(\)|locals\(\)|sys\.modules|\bexec\(")


class Fault(NamedTuple):
    """`kind` is "package" (`name` is pip's), "unknown", "huawei", or "broken" for what no new package mends."""

    kind: str
    name: str
    use: Use
    reason: str = ""


class Imports:
    """Judges the imports of the code below a folder."""

    def __init__(self, disk: Disk, top: Path, is_one_script: bool) -> None:
        self.disk, self.top, self.is_one_script = disk, top, is_one_script
        self.to_try: dict[str, list[Use]] = defaultdict(list)

    def faults(self, source: Source, uses: Iterable[Use], program: Program) -> Iterator[Fault]:
        """What shows without trying. `failing` gives the rest, once all sources are through."""
        for use in uses:
            top = use.name.partition(".")[0]
            if top == "mindspore":
                yield from (
                    self.absent(m, use, source) for m in packages.behind_mindspore(use.name) if not is_installed(m)
                )
            elif top == "moxing" and top not in self.homes and not is_installed(top):
                yield from _beyond_our_moxing(use)
            elif use.module:
                yield from self._import_faults(source, use, program)

    def failing(self) -> Iterator[Fault]:
        for statement, error in probe.failures(self.to_try).items():
            yield from (Fault("broken", use.name, use, f"fails with {error}") for use in self.to_try[statement])

    def absent(self, module: str, use: Use, source: Source) -> Fault:
        lists = (file for folder in self.disk.upwards(source.path.parent) for file in self.disk.pin_files(folder))
        if packages.HUAWEI.fullmatch(module):
            return Fault("huawei", module, use)
        if name := packages.package_for(module, lists):
            return Fault("package", name, use._replace(module=module))
        close = nearest(module, ["mindspore", "moxing", "numpy", "scipy", *packages.KNOWN])
        return Fault(
            "unknown",
            module,
            use,
            f"did you mean {close}?" if close and len(module) > 4 and not module.startswith(f"{close}_") else "",
        )

    @functools.cached_property
    def homes(self) -> dict[str, list[Path]]:
        """The folders from which each name could be imported, were they on `sys.path`."""
        found = defaultdict(dict)  # type: ignore[var-annotated]
        for file in self.disk.code_under(self.top, is_whole=True):
            for path in (file, *file.parents[: len(file.parts) - len(self.top.parts)]) * (file.suffix in _MODULE_FILES):
                found[path.name.partition(".")[0]][path.parent] = None
        return {name: list(folders) for name, folders in found.items()}

    def _import_faults(self, source: Source, use: Use, program: Program) -> Iterator[Fault]:
        top = use.name.partition(".")[0]
        if level := len(use.module) - len(use.module.lstrip(".")):
            yield from self._own_faults(use, list(source.path.parents)[level - 1 : level])
            return
        roots = program.roots[source]
        within = [root for root in roots if program.extends_its_path or root.is_relative_to(self.top)]
        near = [root for root in (roots[0], *within, source.path.parent) if self._has(root, top)]
        places = [*near, *self.homes.get(top, ())]
        is_on_the_path = _home_of(top) in places  # by PYTHONPATH, or an editable install
        if top in sys.stdlib_module_names or (
            is_installed(top) and not self._is_module(roots[0], top) and not is_on_the_path
        ):
            name = use.name.removeprefix(use.module).lstrip(".")
            self.to_try[f"from {use.module} import {name}" if name else f"import {use.module}"].append(use)
        elif not places or (top in packages.KNOWN and not any(self._is_module(root, top) for root in near)):
            yield self.absent(top, use, source)
        elif self.is_one_script and not (roots[0] in near or program.extends_its_path or is_on_the_path):
            home = os.path.relpath(places[0], self.disk.base)
            yield Fault("broken", top, use, f"is the project's own, and is found only with {home} on PYTHONPATH")
        else:
            yield from self._own_faults(use, places)

    def _is_module(self, folder: Path, name: str) -> bool:
        """A folder without `__init__.py` may hold anything, and yields to an installed package."""
        return f"{name}.py" in self.disk.listing(folder) or "__init__.py" in self.disk.listing(folder / name)

    def _own_faults(self, use: Use, places: list[Path]) -> Iterator[Fault]:
        reasons = [self._why_not(use, place) for place in places]
        if reasons and all(reasons):
            yield Fault("broken", use.name, use, reasons[0])

    def _has(self, folder: Path, name: str) -> bool:
        return any(
            entry == name
            and os.path.isdir(folder / name)
            or entry.startswith(f"{name}.")
            and entry.endswith(_MODULE_FILES)
            for entry in self.disk.listing(folder)
        )

    def _why_not(self, use: Use, folder: Path) -> str:
        """Why an import finds nothing from one folder; "" if it may."""
        parts = [part for part in use.module.split(".") if part]
        for number, part in enumerate(parts, 1):
            is_package = "__init__.py" in self.disk.listing(folder / part)
            if not self._has(folder, part):
                return f"is not in the project, which has no {'/'.join(parts[:number])}.py"
            if not is_package and f"{part}.py" in self.disk.listing(folder):
                return self._why_not_in(folder / f"{part}.py", use) if number == len(parts) else ""
            folder /= part
        is_submodule = self._has(folder, use.name.rpartition(".")[2])
        return self._why_not_in(folder / "__init__.py", use) if os.path.isdir(folder) and not is_submodule else ""

    def _why_not_in(self, file: Path, use: Use) -> str:
        source, name = self.disk.source(file), use.name.rpartition(".")[2]
        if file.name not in self.disk.listing(file.parent):
            return "" if use.name == use.module else f"is not in the project, which has no {name}.py there"
        if use.name == use.module or not name.isascii() or _BINDS_UNSEEN.search(source.plain_text):
            return ""
        return "" if re.search(rf"\b{name}\b", source.plain_text) else f"is not defined in {source.label}"


def is_installed(module: str) -> bool:
    """Whether any script can import a module, apart from msops's own stand-in for `moxing`."""
    return (
        module in sys.stdlib_module_names
        or module in REMOVED_MODULES
        or module in ("msops", "__main__")
        or bool(_home_of(module))
    )


@functools.cache
def _home_of(module: str) -> Path | None:
    """The entry of `sys.path` that supplies a module. The first is only where this very command was started."""
    start, sys.path[:] = sys.path[:], sys.path[not getattr(sys.flags, "safe_path", False) :]
    try:
        spec = importlib.util.find_spec(module)
        places = [*(spec.submodule_search_locations or ()), spec.origin] if spec and spec.origin != "msops" else [None]
    except ValueError:  # it is loaded, but came from no file, like `__main__`
        return None
    finally:
        sys.path[:] = start
    return Path(places[0]).resolve().parent if places[0] else None


def _beyond_our_moxing(use: Use) -> Iterator[Fault]:
    path = "moxing"
    for part in use.name.split(".")[1:]:
        if part in cloud.contents(path) or part.startswith("__"):
            return
        if (path := f"{path}.{part}") not in cloud.MODULES:
            yield Fault("broken", path, use, "exists only on Huawei's cloud; msops offers moxing.file")
            return
