"""The stubs that list each package's names, worked out from the sources that its `gather` call gives."""

import contextlib
import fnmatch
import functools
import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import msops
from msops.core import namespaces, registry
from msops.core.namespaces import ABSENT, Namespace

HEADER = "# Written by `python tests/tools/regenerate.py`. msops reads it too, to import each name on first use.\n"
PRIMITIVES = registry.families_package
_indexes: dict[str, dict[str, str]] = {}


def stubs() -> dict[Path, str]:
    """The text of every stub. Afterwards, this process finds names by the new stubs."""
    _distrust_the_old_stubs()
    owners = [module for module in _indexed_modules(msops) if _namespace(module)]
    for name in _public_modules(PRIMITIVES, recursively=True):
        importlib.import_module(name)
    texts = {}
    for owner in owners:
        homes = _homes(owner.__name__)
        lines = _registry_lines() if owner.__name__ == PRIMITIVES else _import_lines(owner, homes)
        texts[Path(str(owner.__file__)).with_suffix(".pyi")] = HEADER + "".join(f"{line}\n" for line in lines)
        _homes_in(owner.__name__).clear()
        _homes_in(owner.__name__).update(_registered() if owner.__name__ == PRIMITIVES else homes)
    root = Path(msops.__file__).parent
    texts[root / "__init__.pyi"] += "__version__: str\n"
    texts[root / "core" / "tensor" / "methods.pyi"] = _tensor_methods()
    return texts


def _namespace(module: ModuleType) -> Namespace | None:
    found = vars(module).get("__getattr__")
    return found if isinstance(found, Namespace) else None


def _indexed_modules(package: ModuleType) -> Iterator[ModuleType]:
    """Each package, and each plain module that has a stub, even an empty one."""
    yield package
    for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        if found.ispkg:
            yield from _indexed_modules(importlib.import_module(found.name))
        elif Path(package.__path__[0], f"{found.name.rpartition('.')[2]}.pyi").exists():
            yield importlib.import_module(found.name)


def _public_modules(package: str, recursively: bool = False) -> Iterator[str]:
    for found in pkgutil.iter_modules(importlib.import_module(package).__path__):
        if not found.name.startswith("_"):
            yield f"{package}.{found.name}"
            if recursively and found.ispkg:
                yield from _public_modules(f"{package}.{found.name}", recursively)


def _offers(name: str) -> Iterator[tuple[str, str]]:
    """The names that a module offers, each with its home. It imports no more than it has been asked for."""
    module = importlib.import_module(name)
    namespace = _namespace(module)
    if namespace is None:
        yield from ((offered, name) for offered in vars(module).get("__all__", ()))
    elif name == PRIMITIVES:
        for family in _public_modules(PRIMITIVES, recursively=True):
            importlib.import_module(family)
        for offered, home in _registered().items():  # old names and instances stand only in the package's own stub
            yield offered, home if _is_declared(offered) else PRIMITIVES
    else:
        for source in namespace.sources:
            yield from _offers_of_source(module, source)


def _offers_of_source(owner: ModuleType, source: str) -> Iterator[tuple[str, str]]:
    place, _, picked = source.partition(":")
    if place == ".*":
        for module in _public_modules(owner.__name__):
            yield from _offers(module)
        return
    home = importlib.util.resolve_name(place, owner.__package__)
    if not picked or "*" in picked:
        pattern = picked.strip() or "*"
        yield from (offer for offer in _offers(home) if fnmatch.fnmatchcase(offer[0], pattern))
    else:
        homes = {} if home == owner.__name__ else _homes(home)
        yield from ((name, homes.get(name, home)) for name in picked.split())


def _homes(owner: str) -> dict[str, str]:
    return dict(sorted(dict(reversed(list(_offers(owner)))).items()))


def _built_in() -> dict[str, type]:
    every = registry._classes | registry._functions
    return {name: cls for name, cls in sorted(every.items()) if cls.__module__.startswith(PRIMITIVES)}


def _registered() -> dict[str, str]:
    return {name: cls.__module__ for name, cls in _built_in().items()}


def _is_declared(name: str) -> bool:
    return name in registry._classes and registry._classes[name].__name__ == name


def relative(home: str, package: str) -> str:
    """`home`, as a module of `package` imports it."""
    dots = "."
    while not f"{home}.".startswith(f"{package}."):
        package, dots = package.rpartition(".")[0], f"{dots}."
    return dots + home[len(package) + 1 :]


def _import_lines(owner: ModuleType, homes: dict[str, str]) -> Iterator[str]:
    for name, home in homes.items():
        if home != owner.__name__ and not hasattr(__import__(home, fromlist=[name]), name):
            raise SystemExit(f"{owner.__name__} should offer {name}, but {home} has no such name")
        if home != owner.__name__ and namespaces._is_a_module(owner.__name__, name):
            raise SystemExit(f"importing the module {owner.__name__}.{name} would hide {home}.{name}; rename it")
        yield f"from {relative(home, str(owner.__package__))} import {name} as {name}"


def _registry_lines() -> Iterator[str]:
    built_in = _built_in()
    yield from _import_lines(msops.ops.primitives, {n: home for n, home in _registered().items() if _is_declared(n)})
    for name, cls in built_in.items():
        if not _is_declared(name):
            yield f"{name}{':' if name in registry._functions else ' ='} {cls.__name__}"


def _tensor_methods() -> str:
    """An imported function becomes a method as it is. A ready-made primitive does not, so it is spelled out."""
    lines = ['# mypy: disable-error-code="misc"', "from typing import Any", "", "class TensorMethods:"]
    for name, home in _homes(registry.methods_package).items():
        function = getattr(importlib.import_module(home), name)
        if inspect.isfunction(function):
            lines.append(f"    from {relative(home, 'msops.core.tensor')} import {name} as {name}")
        else:
            inputs = [*inspect.signature(getattr(function, "kernel", None) or function.compose).parameters.values()]
            rest = "".join(f", {x.name}: Any{'' if x.default is x.empty else ' = ...'}" for x in inputs[1:])
            summary = " ".join((inspect.getdoc(type(function)) or "").partition("\n\n")[0].split())
            lines.append(f'    def {name}(self{rest}) -> Any: """{summary}"""')
    return HEADER.partition(" msops")[0] + "\n" + "".join(f"{line}\n" for line in lines)


def _homes_in(owner: str, read: Any = namespaces.homes_in) -> dict[str, str]:
    if owner not in _indexes:
        _indexes[owner] = {}
        with contextlib.suppress(FileNotFoundError):
            _indexes[owner] = read(owner)
    return _indexes[owner]


def _distrust_the_old_stubs() -> None:
    """Modules use one another's names as they are imported. Where an old stub misleads them, search the source."""

    def or_else(search: Any, find: Any) -> Any:
        @functools.wraps(find)
        def finding(*arguments: Any) -> Any:
            with contextlib.suppress(ImportError, AttributeError):
                if (found := find(*arguments)) is not ABSENT:
                    return found
            return search(*arguments)

        return finding

    def search_sources(namespace: Namespace, name: str) -> Any:
        if namespaces._is_a_module(namespace.owner, name):
            return importlib.import_module(f"{namespace.owner}.{name}")
        home = next((home for offered, home in _offers(namespace.owner) if offered == name), None)
        return getattr(__import__(home, fromlist=[name]), name) if home else ABSENT

    def search_families(name: str, find: Any = registry.find) -> Any:
        _homes_in(PRIMITIVES).pop(name, None)
        for family in _public_modules(PRIMITIVES, recursively=True):
            if find(name) is ABSENT:
                importlib.import_module(family)
        return find(name)

    namespaces.homes_in = registry.homes_in = _homes_in
    Namespace.find = or_else(search_sources, Namespace.find)
    registry.find = or_else(search_families, registry.find)
