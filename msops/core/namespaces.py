"""Namespaces that fill on first use, and the error for a name that none of them has.

A package's index is the stub beside it, which gives each name a line: `from .layers.basic import Dense as Dense`.
Editors read that as an import, and msops carries it out when the name is first used.
"""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

ABSENT: Any = object()


def lacking(owner: str, name: str, known: Iterable[str]) -> str:
    """Say that `owner.name` does not exist, and suggest the nearest of the `known` names."""
    return f"msops has no {owner}.{name}.{suggestion_for(name, known)}"


def suggestion_for(name: str, known: Iterable[str]) -> str:
    close = nearest(name, known)
    return f" Did you mean {close}?" if close else ""


def nearest(name: str, known: Iterable[str]) -> str | None:
    import difflib

    by_lower_case = {other.lower(): other for other in known}
    close = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.7)
    return by_lower_case[close[0]] if close else None


@functools.cache
def homes_in(owner: str) -> dict[str, str]:
    """For each name in a module's index, the module that has it. Splitting lines takes far less time than `ast`."""
    module = importlib.import_module(owner)
    homes: dict[str, str] = {}
    with open(f"{os.path.splitext(str(module.__file__))[0]}.pyi", encoding="utf-8") as index:
        for line in index:
            match line.split():
                case ["from", home, "import", name, "as", _]:
                    homes[name] = importlib.util.resolve_name(home, module.__package__)
                case [name, "=", cls] | [name, cls] if cls in homes:  # `TensorAdd = Add`, and the instance `add: Add`
                    homes[name.removesuffix(":")] = homes[cls]
    return homes


class Namespace:
    """The `__getattr__` of a module whose names live elsewhere."""

    def __init__(self, owner: str, sources: Iterable[str] = ()) -> None:
        self.owner, self.sources = owner, sources

    def find(self, name: str) -> Any:
        """The value, or `ABSENT`."""
        home = homes_in(self.owner).get(name)
        return getattr(__import__(home, fromlist=[name]), name) if home else ABSENT

    def names(self) -> list[str]:
        return sorted(homes_in(self.owner))

    def __call__(self, name: str) -> Any:
        module = sys.modules[self.owner]
        if name == "__all__":
            return [name for name, home in homes_in(self.owner).items() if home != self.owner]
        if name.startswith("__"):
            raise AttributeError(name)
        if homes_in(self.owner).get(name, self.owner) == self.owner and _is_a_module(self.owner, name):
            return importlib.import_module(f"{self.owner}.{name}")
        if (found := self.find(name)) is ABSENT:
            raise AttributeError(lacking(self.owner.removeprefix("msops."), name, self.names()), name=name)
        return vars(module).setdefault(name, found)


def _is_a_module(owner: str, name: str) -> bool:
    is_a_package = "__path__" in vars(sys.modules[owner])
    return is_a_package and name.isidentifier() and importlib.util.find_spec(f"{owner}.{name}") is not None


def gather(owner: str, *sources: str) -> tuple[Namespace, Callable[[], list[str]]]:
    """A module's `__getattr__` and `__dir__`. `tests/tools/regenerate.py` writes its index from the `sources`.

    ".cell" stands for that module's `__all__`, ".*" for that of each public module of the package, and ".: optim" or
    ".cell: Cell" for only the names, or patterns, after the colon. Of two sources with one name, the first counts.
    """
    namespace = Namespace(owner, sources)
    return namespace, namespace.names


def optional(module: str, extra: str) -> Any:
    """Import a library that one of the package's extras installs."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        library = module.partition(".")[0]
        package = {"cv2": "opencv-python-headless", "PIL": "pillow", "traitlets": "ipython"}.get(library, library)
        advice = (
            f'this needs {error.name}. Run `pip install {package}`, or in the msops folder `pip install ".[{extra}]"`'
        )
        raise ModuleNotFoundError(advice, name=error.name) from None
