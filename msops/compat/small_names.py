"""Public names of `dataset`, `train` and `boost` for which our own layout has no place."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import nn
from ..boost.levels import AutoBoost as AutoAcc  # noqa: F401  (its name in 1.3)
from ..dataset.base import Dataset
from ..dataset.serialization import deserialize
from ..dataset.sources.python import NumpySlicesDataset
from ..dataset.transforms.seams import Implementation
from ..train.exporting import export, load

__all__ = ["DeserializedDataset", "Implementation", "RangeDataset"]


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
