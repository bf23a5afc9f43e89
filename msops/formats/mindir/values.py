"""Attributes and constants, from and to their messages.

Up to 1.5, `ref_attr_name` says what a value is, and spells out the nesting of a tuple whose items lie flat in one
field. Later, `type` alone says it, and a tuple holds an inner message for each item.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core.tensor import wrap
from ...core.tensor.dtype import FROM_NUMPY, DType
from ..ckpt import check_limits
from ..protobuf import WireError
from .messages import ATTRIBUTE, CODES, DTYPES, LIST, MONADS, NONE, STRING, TENSOR, TENSORS, TUPLE, Message, encoded

MOST_NESTING = 32


def dtype_of(tensor: Message) -> np.dtype:
    if (code := tensor.number("data_type")) not in DTYPES:
        raise WireError(f"a tensor has the data type {code}, which holds no numbers that msops knows")
    return DTYPES[code]


def array_of(tensor: Message, content: Any = None) -> np.ndarray:
    """Its values, which are in the message unless `content` is given."""
    dtype, shape = dtype_of(tensor), tensor.ints("dims")
    check_limits(axes=len(shape))
    if content is None:
        content = memoryview(tensor.data)[[slice(0), *tensor.spans("raw_data")][-1]]
    if min(shape, default=0) < 0 or math.prod(shape) * dtype.itemsize != len(content):
        raise WireError(f"a tensor of {dtype} and shape {tuple(shape)} has {len(content)} bytes")
    if math.prod(filter(None, shape)) >= 2**56:
        raise WireError(f"an empty tensor claims the shape {tuple(shape)}")
    return (
        np.frombuffer(content, np.uint8 if dtype.kind == "b" else dtype.newbyteorder("<")).astype(dtype).reshape(shape)
    )


def decoded(attribute: Message, depth: int = 0) -> Any:
    if depth > MOST_NESTING:
        raise WireError(f"a value is nested more than {MOST_NESTING} deep")
    kind, (family, _, layout) = attribute.number("type"), attribute.text("ref_attr_name").partition(":")
    if family in ("Monad", "none") or kind in (NONE, *MONADS):
        return None
    if family == "scalar" and "[" in layout:
        return _nested(iter(re.findall(r"\w+\[|\]|\w+", layout)), iter(_scalars(attribute, kind)), depth)[0]
    if kind in (TUPLE, LIST):
        items = [decoded(item, depth + 1) for item in attribute.children("values", ATTRIBUTE)]
        return tuple(items) if kind == TUPLE else items
    if kind == TENSORS:
        found = [_tensor_or_type(tensor) for tensor in attribute.children("tensors", TENSOR)]
    else:
        found = _scalars(attribute, kind)
    if len(found) != 1:
        raise WireError(f"the attribute {attribute.text('name')!r} of kind {kind} has {len(found)} values")
    return found[0]


def _tensor_or_type(tensor: Message) -> Any:
    return wrap(array_of(tensor)) if "raw_data" in tensor else FROM_NUMPY[dtype_of(tensor)]


def _scalars(attribute: Message, kind: int) -> list[Any]:
    if kind == STRING:
        return attribute.texts("s") + attribute.texts("strings")
    if kind in (CODES["float32"], CODES["float64"]):
        places = {"f": "<f4", "floats": "<f4", "d": "<f8", "doubles": "<f8"}
        return [value for name, dtype in places.items() for value in attribute.floats(name, dtype)]
    numbers = attribute.ints("i") + attribute.ints("ints")
    return [*map(bool, numbers)] if kind == CODES["bool"] else numbers


def _nested(words: Iterator[str], scalars: Iterator[Any], depth: int) -> list[Any]:
    """The items up to the next closing bracket, in a layout such as `Tuple[Tuple[value1,value2,],],`."""
    if depth > MOST_NESTING:
        raise WireError(f"a value is nested more than {MOST_NESTING} deep")
    items: list[Any] = []
    for word in words:
        if word == "]":
            break
        items.append(tuple(_nested(words, scalars, depth + 1)) if word.endswith("[") else next(scalars, None))
        if items[-1] is None:
            raise WireError("a tuple has fewer values than its layout names")
    return items or [None] * (not depth)


def tensor_message(array: np.ndarray, **more: Any) -> bytes:
    return encoded(TENSOR, dims=list(array.shape), data_type=CODES[array.dtype.name], **more)


def content_of(array: np.ndarray) -> Any:
    return np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1).view(np.uint8).data


def attribute_message(value: Any, name: str | None = None) -> bytes:
    """In the later encoding. An item of a tuple has no name, and keeps its value in a repeated field."""
    value = value.item() if isinstance(value, np.generic) else value
    content: dict[str, Any]
    if isinstance(value, (tuple, list)):
        content = {"type": TUPLE if isinstance(value, tuple) else LIST, "values": [*map(attribute_message, value)]}
    elif isinstance(value, np.ndarray):
        content = {"type": TENSORS, "tensors": tensor_message(value, name="value0", raw_data=bytes(content_of(value)))}
    elif isinstance(value, DType):
        content = {"type": TENSORS, "tensors": encoded(TENSOR, name="value0", data_type=CODES[value.numpy.name])}
    elif value is None:
        content = {"type": NONE}
    else:
        kinds = {bool: (CODES["bool"], "i", "ints"), int: (CODES["int64"], "i", "ints"), str: (STRING, "s", "strings")}
        kind, alone, within = next((row for cls, row in kinds.items() if isinstance(value, cls)), (1, "f", "floats"))
        content = {"type": kind, alone if name else within: value}
    return encoded(ATTRIBUTE, **({"name": name} if name else {}), **content)
