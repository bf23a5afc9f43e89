"""A pipeline as JSON: each node, sampler and transform is its class and its constructor's arguments."""

from __future__ import annotations

import enum
import importlib
import json
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..core.checks import checked
from ..core.tensor import dtype as mstype
from ..formats.atomic import write_text
from .base import Dataset
from .files import blaming, read_json
from .recorded import Recorded
from .schema import Schema

__all__ = ["compare", "deserialize", "serialize", "show"]

_PACKAGE = "msops.dataset."
_MOST_BYTES = 2**30  # of a file; arrays in memory are written into it
_SET_LATER = ("sampler", "child_sampler", "seed", "reshuffle_each_epoch", "offset", "_fixed_seed")


@checked
def serialize(dataset: Dataset, json_filepath: str | os.PathLike | None = "") -> dict[str, Any]:
    """The pipeline as a dict, which is also written to the file if one is named."""
    with blaming(json_filepath or "the pipeline"):
        tree = _encoded(dataset)
        if json_filepath:
            text = json.dumps(tree, indent=2)
            if len(text) > _MOST_BYTES:
                raise ValueError(f"it would be past the limit of {_MOST_BYTES // 2**20:,} MiB")
            write_text(json_filepath, text)
    return tree


def deserialize(input_dict: dict[str, Any] | None = None, json_filepath: str | None = None) -> Dataset:
    """Build the pipeline again. One that held the user's own functions or objects cannot be."""
    tree = input_dict or (read_json(json_filepath, _MOST_BYTES) if json_filepath else None)
    source = "the dict" if input_dict or not json_filepath else json_filepath
    if not isinstance(tree, dict) or "module" not in tree:
        raise RuntimeError(f"deserialize needs what msops's own serialize made, and {source} is not that")
    try:
        return _decoded(tree)
    except (LookupError, AttributeError, ImportError, OverflowError, RecursionError, MemoryError) as error:
        raise RuntimeError(f"{source} is damaged, too deep or too large: {error!r}") from None
    except (ValueError, TypeError, RuntimeError) as error:  # such as a data file that has moved
        kind = next(kind for kind in (ValueError, TypeError, RuntimeError) if isinstance(error, kind))
        raise kind(f"cannot build the pipeline of {source}: {error}") from None


def show(dataset: Dataset, indentation: int = 2) -> None:
    """Print what `serialize` gives."""
    print(json.dumps(serialize(dataset), indent=indentation))


def compare(pipeline1: Dataset, pipeline2: Dataset) -> bool:
    """Whether both were built by the same calls."""
    return serialize(pipeline1) == serialize(pipeline2)


def _encoded(value: Any, children: Iterator[Dataset] | None = None) -> Any:
    kind = type(value)
    if isinstance(value, Dataset) and children:
        return _encoded(next(children))  # `split` and `use_sampler` replace a node's children
    if isinstance(value, (Recorded, enum.Enum)) and kind.__module__.startswith(_PACKAGE):
        named = {"op_type": kind.__name__, "module": kind.__module__.removeprefix(_PACKAGE)}
        if isinstance(value, enum.Enum):
            return {**named, "member": value.name}
        later = {name: vars(value)[name] for name in _SET_LATER if name in vars(value)}
        own_children = iter(value.children) if isinstance(value, Dataset) else None
        return {**named, "arguments": _encoded(list(value.arguments), own_children), "later": _encoded(later)}
    if isinstance(value, (list, tuple)):
        items = [_encoded(item, children) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, dict):
        return {"dict": [[_encoded(key), _encoded(item, children)] for key, item in value.items()]}
    return _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        if value.dtype.kind == "S":
            return {"array": np.char.decode(np.asarray(value), "latin-1").tolist(), "dtype": "bytes"}
        if value.dtype.kind in "biufU":
            dtype = value.dtype.name if value.dtype.kind != "U" else "str"
            return {"array": value.tolist(), "dtype": dtype} | ({} if value.size else {"shape": list(value.shape)})
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return {"dtype": np.dtype(value).name}
    if isinstance(value, mstype.DType):
        return {"mstype": np.dtype(value.numpy).name}
    if isinstance(value, Schema):
        return {"schema": json.loads(value.to_json())}
    if isinstance(value, slice):
        return {"slice": [value.start, value.stop, value.step]}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str | int | float | None):
        return value
    return {"python": getattr(value, "__qualname__", type(value).__qualname__)}


def _decoded(value: Any) -> Any:
    match value:
        case list():
            return list(map(_decoded, value))
        case {"module": module, "op_type": name}:
            return _built(getattr(importlib.import_module(_PACKAGE + module), name), value)
        case {"tuple": items}:
            return tuple(_decoded(items))
        case {"dict": pairs}:
            return dict(_decoded(pairs))
        case {"array": items, "dtype": "bytes"}:
            return np.char.encode(np.array(items, str), "latin-1")[()]
        case {"array": items, "dtype": dtype}:
            array = np.array(items, dtype)
            return array.reshape(value.get("shape", array.shape))[()]
        case {"dtype": dtype}:
            return np.dtype(dtype).type
        case {"mstype": dtype}:
            return mstype.FROM_NUMPY[np.dtype(dtype)]
        case {"slice": bounds}:
            return slice(*bounds)
        case {"schema": content}:
            schema = Schema()
            schema.from_json(content)
            return schema
        case dict():
            raise RuntimeError(f"the pipeline cannot be built again, since it holds the Python object {value}")
    return value


def _built(kind: Any, description: dict[str, Any]) -> Any:
    if isinstance(kind, enum.EnumMeta):
        return kind[description["member"]]
    if not (isinstance(kind, type) and issubclass(kind, Recorded)):
        raise RuntimeError(f"{description['op_type']} is not a part of a pipeline")
    args, kwargs = _decoded(description["arguments"])
    made = kind(*args, **kwargs)
    vars(made).update(_decoded(description["later"]))
    return made
