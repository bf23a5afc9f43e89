"""The file to which `Print` wrote on Ascend: Print {repeated Value = 1}, and Value {text = 1; Tensor = 2}."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.tensor import Tensor
from ..core.tensor import dtype as mstype
from . import atomic
from .protobuf import bytes_field, fields, int_field

_DTYPES = {dtype.name: dtype.numpy for dtype in mstype.all_types}
_begun: set[str] = set()


def append(path: str, values: Sequence[Any]) -> None:
    """A process starts the file anew, as MindSpore did."""
    content = b"".join(bytes_field(1, _encoded(value)) for value in values)
    if path in _begun and os.path.exists(path):
        atomic.append(path, content)
    else:
        with atomic.replacing(path) as file:
            file.write(content)
        _begun.add(path)


def _encoded(value: Any) -> bytes:
    if not isinstance(value, Tensor):
        return bytes_field(1, str(value).encode())
    dims = b"".join(int_field(1, side) for side in value.shape or (0,))
    return bytes_field(2, dims + bytes_field(2, value.dtype.name.encode()) + bytes_field(3, value.frozen().tobytes()))


def parse_print(print_file_name: str) -> list[str | Tensor]:
    """The strings and tensors that `Print` wrote to a `print_file_path` on Ascend."""
    with open(print_file_name, "rb") as file:
        data = file.read()
    try:
        values = [value for _, item in fields(data) for value in fields(data, item)]  # type: ignore[arg-type]
        if not values:
            raise ValueError("it is empty")
        return [data[span].decode() if number == 1 else _printed_tensor(data, span) for number, span in values]  # type: ignore[union-attr]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{os.fspath(print_file_name)} is not a file that Print wrote: {error}") from None


def _printed_tensor(data: bytes, span: Any) -> Tensor:
    """Tensor {repeated dims = 1; type = 2; content = 3}. A scalar has no dims, or the one dim 0."""
    parts: list[tuple[int, Any]] = list(fields(data, span))
    dims, texts = [value for number, value in parts if number == 1], dict(parts)
    values = np.frombuffer(data[texts[3]], _DTYPES[data[texts[2]].decode()])
    return Tensor(values.reshape([] if dims == [0] and values.size else dims))
