"""The standard library as it was in Python 3.7."""

from __future__ import annotations

import collections.abc
import importlib
import math
import re
import sys
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

from .patching import alias, import_on_use, repairs, supply, wrap


@repairs("collections")
def _collections(module: Any) -> None:
    supply(module, **{name: getattr(collections.abc, name) for name in collections.abc.__all__ if name != "ByteString"})


repairs("logging")(lambda package: import_on_use(package, "handlers"))
repairs("urllib")(lambda package: import_on_use(package, "error", "parse", "request"))
repairs("concurrent")(lambda package: import_on_use(package, "futures"))


@repairs("time")
def _time(time: Any) -> None:
    alias(time, clock="process_time")


@repairs("fractions")
def _fractions(fractions: Any) -> None:
    def gcd(a: int, b: int) -> int:
        return -math.gcd(a, b) if (b or a) < 0 else math.gcd(a, b)

    supply(fractions, gcd=gcd)


@repairs("inspect")
def _inspect(inspect: Any) -> None:
    ArgSpec = collections.namedtuple("ArgSpec", "args varargs keywords defaults")
    supply(inspect, ArgSpec=ArgSpec, getargspec=lambda function: ArgSpec(*inspect.getfullargspec(function)[:4]))


@repairs("base64")
def _base64(base64: Any) -> None:
    alias(base64, encodestring="encodebytes", decodestring="decodebytes")


@repairs("threading")
def _threading(threading: Any) -> None:
    alias(threading.Thread, isAlive="is_alive")


@repairs("configparser")
def _configparser(configparser: Any) -> None:
    alias(configparser, SafeConfigParser="ConfigParser")
    alias(configparser.RawConfigParser, readfp="read_file")


@repairs("json")
def _json(json: Any) -> None:
    # Python 3 never used `encoding`.
    wrap(json, "loads", lambda loads, s, *, encoding=None, **options: loads(s, **options))


@repairs("xml.etree.ElementTree")
def _element_tree(module: Any) -> None:
    supply(module.Element, getchildren=lambda element: list(element))
    for kind in module.Element, module.ElementTree:
        supply(kind, getiterator=lambda node, tag=None: list(node.iter(tag)))


@repairs("multiprocessing.context")
def _multiprocessing(module: Any) -> None:
    """Workers were forked on Linux up to Python 3.13, so scripts have no `__main__` guard, and pass them globals."""
    if sys.platform == "linux":
        module._default_context._default_context = module._concrete_contexts["fork"]


@repairs("argparse")
def _argparse(argparse: Any) -> None:
    """A bare % in a help text troubled only `--help`. From Python 3.14 it stops `add_argument`."""
    if hasattr(argparse._ActionsContainer, "_check_help"):
        argparse._ActionsContainer._check_help = lambda _parser, _action: None


@repairs("random")
def _random(random: Any) -> None:
    wrappers: dict[str, Callable[..., Any]] = {"sample": _sample_of_a_set, "seed": _seed_by_hash}
    wrappers["shuffle"] = _shuffle_by_a_function
    if sys.version_info >= (3, 12):
        wrappers |= dict.fromkeys(["randrange", "randint"], _with_whole_floats)
    for name, wrapper in wrappers.items():
        wrap(random.Random, name, wrapper)
        setattr(random, name, getattr(getattr(random, name).__self__, name))  # a method of one hidden generator


def _sample_of_a_set(sample: Callable[..., Any], generator: Any, population: Any, *args: Any, **kwargs: Any) -> Any:
    is_set = isinstance(population, collections.abc.Set)
    return sample(generator, tuple(population) if is_set else population, *args, **kwargs)


def _shuffle_by_a_function(shuffle: Callable[..., None], generator: Any, x: Any, random: Any = None) -> None:
    """`random` gave each draw, as a share of the items that were left."""
    shuffle(generator if random is None else SimpleNamespace(_randbelow=lambda count: int(random() * count)), x)


def _seed_by_hash(seed: Callable[..., None], generator: Any, a: Any = None, version: int = 2) -> None:
    """Any hashable value was a seed, such as a NumPy integer. Its hash was read as unsigned."""
    is_accepted = a is None or isinstance(a, (int, float, str, bytes, bytearray))
    seed(generator, a if is_accepted else hash(a) % (2 * sys.maxsize + 2), version)


def _with_whole_floats(draw: Callable[..., int], generator: Any, *bounds: Any, **named: Any) -> int:
    whole = [int(bound) if hasattr(bound, "is_integer") and bound.is_integer() else bound for bound in bounds]
    return draw(generator, *whole, **named)


def load_source(name: str, pathname: str, file: Any = None) -> ModuleType:  # noqa: ARG001
    from importlib.machinery import SourceFileLoader
    from importlib.util import module_from_spec, spec_from_loader

    loader = SourceFileLoader(name, pathname)
    spec = spec_from_loader(name, loader)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    loader.exec_module(module)
    return module


def strtobool(val: str) -> int:
    for truth, words in enumerate(["n no f false off 0", "y yes t true on 1"]):
        if val.lower() in words.split():
            return truth
    raise ValueError(f"{val!r} means neither yes nor no")


class LooseVersion:
    """Compares by its runs of digits and of letters, with another version or with a string."""

    def __init__(self, vstring: str) -> None:
        self.vstring = vstring
        self.version = [int(part) if part.isdigit() else part for part in re.findall(r"\d+|[a-z]+|[^\da-z.]+", vstring)]

    def __str__(self) -> str:
        return self.vstring

    def __eq__(self, other: object) -> bool:
        return self.version == LooseVersion(str(other)).version

    def __lt__(self, other: object) -> bool:
        return self.version < LooseVersion(str(other)).version

    def __le__(self, other: object) -> bool:
        return self < other or self == other

    def __gt__(self, other: object) -> bool:
        return not self <= other

    def __ge__(self, other: object) -> bool:
        return not self < other


def _distutils() -> dict[str, Any]:
    return {name: importlib.import_module(f"distutils.{name}") for name in ("util", "version", "spawn")}


# For each module that Python 3.12 removed, a function that gives the part of it which model code uses.
REMOVED_MODULES: dict[str, Callable[[], dict[str, Any]]] = {
    "imp": lambda: {"load_source": load_source, "new_module": ModuleType, "reload": importlib.reload},
    "distutils": _distutils,
    "distutils.util": lambda: {"strtobool": strtobool},
    "distutils.version": lambda: {"LooseVersion": LooseVersion},
    "distutils.spawn": lambda: {"find_executable": importlib.import_module("shutil").which},
}
