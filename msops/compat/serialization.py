"""The parts of `load_checkpoint`, and `checkpoint_pb2`, from which projects made loaders of their own."""

from __future__ import annotations

import dataclasses
import os
from typing import Any

from ..core.tensor import dtype as mstype
from ..core.weights.parameter import Parameter
from ..formats.protobuf import bytes_field, fields, int_field, ints
from ..train import checkpoints

__all__ = """
    Checkpoint _check_checkpoint_param _exec_save_checkpoint _get_merged_param_data _save_graph _update_param
    tensor_to_ms_type tensor_to_np_type
""".split()  # noqa: SIM905

_exec_save_checkpoint = checkpoints.save_checkpoint
tensor_to_ms_type = {dtype.name: dtype for dtype in mstype.all_types}
tensor_to_np_type = {dtype.name: dtype.numpy.type for dtype in mstype.all_types}


def _check_checkpoint_param(ckpt_file_name: str, filter_prefix: Any = None) -> tuple[str, tuple[str, ...] | None]:
    if not os.path.isfile(ckpt_file_name):
        raise ValueError(f"there is no checkpoint {ckpt_file_name}")
    return os.path.realpath(ckpt_file_name), checkpoints._prefixes(filter_prefix) or None


def _update_param(param: Parameter, new_param: Parameter, strict_load: bool = False) -> None:
    param.set_data(checkpoints._fitted(new_param, param, strict_load))


def _get_merged_param_data(_net: Any, _name: str, param_data: Any, _integrated: bool = True) -> Any:
    """Every parameter is whole here."""
    return param_data


def _save_graph(network: Any, file_name: str) -> None:
    """It wrote the compiled graph for MindInsight, if there was one. There never is, as in PyNative mode."""


@dataclasses.dataclass
class _Stored:
    dims: list[int] = dataclasses.field(default_factory=list)
    tensor_type: str = ""
    tensor_content: bytes = b""


@dataclasses.dataclass
class _Entry:
    tag: str = ""
    tensor: _Stored = dataclasses.field(default_factory=_Stored)


class _Entries(list[_Entry]):
    def add(self) -> _Entry:
        self.append(_Entry())
        return self[-1]


class Checkpoint:
    """A checkpoint file as its message. A large tensor is several entries with one tag."""

    def __init__(self) -> None:
        self.value = _Entries()

    def ParseFromString(self, data: bytes) -> int:
        """Take the entries from a file's bytes."""
        self.value = _Entries(_entry(data, span) for number, span in fields(data) if number == 1)
        return len(data)

    def SerializeToString(self) -> bytes:
        """The bytes of a file."""
        return b"".join(bytes_field(1, _encoded(entry)) for entry in self.value)


def _entry(data: bytes, span: Any) -> _Entry:
    parts: Any = dict(fields(data, span))
    stored = _Stored()
    for number, item in fields(data, parts[2]):
        if isinstance(item, int) or number == 1:
            stored.dims += ints(data, item)
        elif number == 2:
            stored.tensor_type = data[item].decode()
        else:
            stored.tensor_content = data[item]
    return _Entry(data[parts[1]].decode(), stored)


def _encoded(entry: _Entry) -> bytes:
    stored = entry.tensor
    message = b"".join(int_field(1, side) for side in stored.dims)
    message += bytes_field(2, stored.tensor_type.encode()) + bytes_field(3, stored.tensor_content)
    return bytes_field(1, entry.tag.encode()) + bytes_field(2, message)
