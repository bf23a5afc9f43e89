"""Schema: the names, types and shapes of columns."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from ..core.checks import Must, checked, describe
from ..core.tensor import dtype as mstype
from .files import read_json
from .rows import positions

__all__ = ["Schema"]

_TYPE_NAMES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 string".split()  # noqa: SIM905
_MOST_BYTES = 2**26
_MOST_AXES = 32


class Column(NamedTuple):
    dtype: np.dtype
    shape: list[int] | None  # -1 stands for a length that varies, and None for one axis of any length
    may_be_scalar: bool = False  # without a shape: a single value has no axis


def numpy_type(kind: Any) -> np.dtype:
    """The NumPy type for a MindSpore type or its name."""
    name = str(kind).lower() if isinstance(kind, (str, mstype.Type)) else None
    if name not in _TYPE_NAMES:
        raise TypeError(f"a column's type must be one of {', '.join(_TYPE_NAMES)}, but got {describe(kind)}")
    return np.dtype(str if name == "string" else name)


class Schema:
    """Built with `add_column`, or read from a JSON file."""

    @checked
    def __init__(self, schema_file: str | os.PathLike | None = None) -> None:
        self.schema_file = schema_file
        self.columns: dict[str, Column] = {}
        self.dataset_type, self.num_rows = "", 0
        if schema_file is None:
            return
        if not os.path.isfile(schema_file):
            raise ValueError(f"the schema file {schema_file} does not exist")
        content = read_json(schema_file, _MOST_BYTES)
        try:
            self.from_json(content)
        except (ValueError, RuntimeError) as error:
            raise RuntimeError(f"{schema_file} is not a schema: {error}") from None

    @checked
    def add_column(
        self, name: Annotated[str, Must("not empty", bool)], de_type: Any, shape: Sequence[int] | None = None
    ) -> None:
        """Declare a column. A side of −1 may have any length."""
        if name in self.columns:
            raise RuntimeError(f"the schema has two columns named {name!r}")
        if shape and (len(shape) > _MOST_AXES or min(shape) < -1):
            raise RuntimeError(f"the shape of {name!r} must have at most {_MOST_AXES} lengths, each -1 or more")
        self.columns[name] = Column(numpy_type(de_type), None if shape is None else list(shape))

    def parse_columns(self, columns: Any) -> None:
        """Take the columns of a list of {"name", "type", "shape"}, or of a dict by name."""
        self.columns = {}
        try:
            named = sorted(columns.items()) if isinstance(columns, dict) else [(one["name"], one) for one in columns]
            for name, column in named:
                self.add_column(name, column["type"], column.get("shape"))
                if misspelt := [key for key in column if key != key.lower() == "shape"]:
                    raise RuntimeError(f"the column {name!r} has {misspelt[0]!r}, which must be spelled 'shape'")
                if column.get("rank") == 0:
                    self.columns[name] = self.columns[name]._replace(may_be_scalar=True)
        except (KeyError, TypeError) as error:
            raise RuntimeError(f"each column needs a name and a known type: {error}") from None

    def from_json(self, json_obj: dict[str, Any]) -> None:
        """Take the columns and the number of rows from a parsed schema file."""
        if not isinstance(json_obj, dict) or not json_obj.get("columns"):
            raise RuntimeError("a schema needs 'columns'")
        self.dataset_type, self.num_rows = json_obj.get("datasetType", ""), json_obj.get("numRows", 0)
        if not isinstance(self.num_rows, int) or self.num_rows < 0:
            raise RuntimeError(f"'numRows' must be an int above 0, but got {self.num_rows!r}")
        self.parse_columns(json_obj["columns"])

    def to_json(self) -> str:
        """The text of a schema file."""
        columns = []
        for name, (dtype, shape, may_be_scalar) in self.columns.items():
            extent = {"rank": 0 if may_be_scalar else 1} if shape is None else {"rank": len(shape), "shape": shape}
            columns.append({"name": name, "type": "string" if dtype.kind == "U" else dtype.name, **extent})
        optional = {"datasetType": self.dataset_type, "numRows": self.num_rows}
        return json.dumps({"columns": columns, **{key: value for key, value in optional.items() if value}}, indent=2)

    __str__ = to_json

    def chosen(self, names: list[str]) -> dict[str, Column]:
        """These columns, or all if none is named."""
        positions(names, list(self.columns))
        return {name: self.columns[name] for name in names or self.columns}

    @staticmethod
    def get_num_rows(schema: Any) -> int:
        return as_schema(schema).num_rows


def as_schema(schema: Any) -> Schema:
    return schema if isinstance(schema, Schema) else Schema(schema)
