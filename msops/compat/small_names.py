"""Public names of `dataset`, `train` and `boost` for which our own layout has no place."""

from __future__ import annotations

import enum
import os
from typing import Any

import numpy as np

from .. import nn
from ..boost.levels import AutoBoost as AutoAcc  # noqa: F401  (its name in 1.3)
from ..core.tensor import Tensor
from ..dataset.base import Dataset
from ..dataset.serialization import deserialize
from ..dataset.sources.python import NumpySlicesDataset
from ..formats.protobuf import fields
from ..train.exporting import export, load
from .serialization import tensor_to_np_type

__all__ = [
    *("AudioBaseDataset", "DeserializedDataset", "Implementation", "RangeDataset"),
    *("TextBaseDataset", "UnionBaseDataset", "VisionBaseDataset"),
]

AudioBaseDataset = TextBaseDataset = UnionBaseDataset = VisionBaseDataset = Dataset  # it has the methods of all


class Implementation(enum.IntEnum):
    """Whether MindSpore ran a transform in C++ or in Python."""

    C, PY = range(2)


def DeserializedDataset(input_obj: Any) -> Dataset:
    """The pipeline that `serialize` gave as this dict, or wrote to this file."""
    return deserialize(input_obj) if isinstance(input_obj, dict) else deserialize(json_filepath=input_obj)


def RangeDataset(start: int, stop: int, step: int) -> Dataset:
    """A row for each number of the range."""
    return NumpySlicesDataset(np.arange(start, stop, step), shuffle=False)


def convert_model(mindir_file: str, convert_file: str, file_format: str) -> None:
    """Write the graph of a MindIR file as ONNX, which is the only `file_format`."""
    if file_format != "ONNX":
        raise ValueError(f"For 'convert_model', 'file_format' must be 'ONNX', but got {file_format!r}")
    program = load(mindir_file)
    export(nn.GraphCell(program), *program.examples(), file_name=convert_file, file_format=file_format)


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
    values = np.frombuffer(data[texts[3]], tensor_to_np_type[data[texts[2]].decode()])
    return Tensor(values.reshape([] if dims == [0] and values.size else dims))
