"""The bases of sources that know one published data set. Each declares its own arguments, and shares the rest.

A subclass's annotated fields are its first arguments, where None stands for the default. `then` names the others.
"""

from __future__ import annotations

import inspect
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ...core.checks import requirement
from ...formats.streams import BadFile
from ..files import folder, inside, tell, visible
from ._images import ImageFiles
from .base import MappableDataset, StreamedDataset

SAMPLED = "num_samples num_parallel_workers shuffle sampler num_shards shard_id cache"
DECODED = "num_samples num_parallel_workers shuffle decode sampler num_shards shard_id cache"
STREAMED = "num_samples num_parallel_workers shuffle num_shards shard_id cache"
WORKERS_LAST = "num_samples shuffle num_shards shard_id num_parallel_workers cache"

TwoParts = Literal["train", "test", "all"]
ThreeParts = Literal["train", "valid", "test", "all"]


class Published:
    dataset_dir: Any
    _then: list[str] = []
    _fields: dict[str, Any] = {"dataset_dir": Any}

    if TYPE_CHECKING:  # or a checker would hold calls to the parameters of a base

        def __init__(self, *args: Any, **kwargs: Any) -> None: ...

    def __init_subclass__(cls, then: str = "") -> None:
        cls._then = then.split() or cls._then
        cls._fields = cls._fields | inspect.get_annotations(cls, eval_str=True)
        defaults = {name: getattr(cls, name, inspect.Parameter.empty) for name in ["self", *cls._fields]}
        defaults |= dict.fromkeys(cls._then)
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        signature = inspect.Signature([inspect.Parameter(name, kind, default=defaults[name]) for name in defaults])

        def __init__(self: Published, *args: Any, **kwargs: Any) -> None:
            try:
                given = signature.bind(self, *args, **kwargs).arguments
                own = {name: given[name] for name in cls._fields if given.get(name) is not None}
                for name, hint in cls._fields.items():
                    setattr(self, name, requirement(hint).enforce(name, own.get(name, defaults[name])))
            except (TypeError, ValueError) as error:
                raise type(error)(f"For '{cls.__name__}', {error}") from None
            self._set_up(**{name: given[name] for name in cls._then if name in given})

        if cls.__module__.startswith("msops."):
            vars(__init__)["__signature__"] = signature
            cls.__init__ = __init__  # type: ignore[method-assign, assignment]

    def _set_up(self, **shared: Any) -> None:
        raise NotImplementedError

    def find(self, name: str) -> Path:
        """A file of the data set, which may be gzipped."""
        for path in inside(self.dataset_dir, name), self.dataset_dir / f"{name}.gz":
            if path.exists():
                return path
        raise BadFile(f"{type(self).__name__} needs {self.dataset_dir / name}, which does not exist")


class Listed(Published, ImageFiles, then=SAMPLED):
    """One whose rows can be listed, and so sampled."""

    def _set_up(self, decode: bool | None = None, **shared: Any) -> None:
        MappableDataset.__init__(self, **shared)
        if "dataset_dir" in self._fields:
            self.dataset_dir = folder(self.dataset_dir)
        self.read_with(vars(self).get("decode", decode))


class Streamed(Published, StreamedDataset, then=STREAMED):
    """One that is read from start to end. A subclass defines `file_names`."""

    def _set_up(self, **shared: Any) -> None:
        StreamedDataset.__init__(self, **shared)
        self.dataset_dir = folder(self.dataset_dir)
        self.dataset_files = [str(self.find(name)) for name in self.file_names()]

    def file_names(self) -> list[str]:
        raise NotImplementedError


def chosen(usage: str, **parts: str) -> list[str]:
    """The name of one part, or of all."""
    return list(parts.values()) if usage == "all" else [parts[usage]]


def folders_in(directory: Path) -> list[Path]:
    return list(filter(Path.is_dir, visible(directory)))


def files_in(directory: Path, *suffixes: str) -> list[Path]:
    """The files with these suffixes, in either case. It tells of whatever else is there."""
    found = visible(directory)
    kept = [path for path in found if path.suffix.lower() in suffixes and path.is_file()]
    tell(f"only {', '.join(suffixes)} files are read, which leaves out", sorted(set(found) - set(kept)))
    return kept


def whole_numbers(words: Any, dtype: Any) -> np.ndarray:
    """As an array of that type, into which they must fit."""
    numbers = np.array(words, float)
    if not ((numbers >= np.iinfo(dtype).min) & (numbers <= np.iinfo(dtype).max) & (numbers % 1 == 0)).all():
        raise ValueError(f"{words} must be whole, and within {np.dtype(dtype)}")
    return numbers.astype(dtype)
