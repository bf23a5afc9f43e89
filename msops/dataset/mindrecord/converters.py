"""Converters from other formats to MindRecord."""

from __future__ import annotations

import math
import os
import pickle
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ...core.checks import checked
from ...core.namespaces import optional
from ...core.settings import log
from ...formats import tfrecord
from ...formats.streams import reading
from ..files import folder, lines, read_bytes
from ..sources.packed import read_mnist
from ..sources.text import csv_records
from .errors import SUCCESS, MSRStatus, ParamValueError, file_path
from .writing import FileWriter, write_all

__all__ = ["Cifar10ToMR", "Cifar100ToMR", "CsvToMR", "ImageNetToMR", "MnistToMR", "TFRecordToMR"]

_NO_NUMBER = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null"}  # to pandas, which MindSpore used


class Converter:
    """A subclass defines `run`."""

    @checked
    def __init__(self, source: Any, destination: Any, partition_number: int = 1) -> None:
        self.source, self.destination = os.fspath(source), file_path(destination)
        self.partition_number = partition_number
        if not os.path.exists(self.source):
            raise FileNotFoundError(f"{self.source} does not exist")

    def run(self, *args: Any, **kwargs: Any) -> MSRStatus:
        raise NotImplementedError

    def transform(self, *args: Any, **kwargs: Any) -> MSRStatus:
        return self.run(*args, **kwargs)

    def _write(self, suffix: str, types: dict[str, Any], index: Any, rows: Iterable[dict[str, Any]]) -> MSRStatus:
        target = FileWriter(self.destination + suffix, self.partition_number)
        target.add_schema({name: kind if isinstance(kind, dict) else {"type": kind} for name, kind in types.items()})
        if index:
            target.add_index(index)
        return write_all(target, rows)


def _jpeg(pixels: np.ndarray) -> bytes:
    return optional("cv2", "vision").imencode(".jpeg", np.ascontiguousarray(pixels[..., ::-1]))[1].tobytes()


class MnistToMR(Converter):
    """MNIST, as JPEG images in `destination`_train.mindrecord and `destination`_test.mindrecord."""

    def run(self) -> MSRStatus:
        for usage in "train", "test":
            images, labels = read_mnist(folder(self.source), usage, counted=False)
            rows = ({"label": label, "data": _jpeg(image)} for image, label in zip(images, labels))
            self._write(f"_{usage}.mindrecord", {"label": "int64", "data": "bytes"}, ["label"], rows)
        return SUCCESS


class _ArraysOnly(pickle.Unpickler):
    """CIFAR's Python files are pickles, which could otherwise run any code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] != "numpy" or name not in ("ndarray", "dtype", "_reconstruct"):
            raise pickle.UnpicklingError(f"it refers to {module}.{name}")
        return np.empty(0).__reduce__()[0] if name == "_reconstruct" else getattr(np, name)


class Cifar10ToMR(Converter):
    """CIFAR-10's Python files, as JPEG images in `destination` and `destination`_test."""

    parts = {"": r"data_batch_\d+", "_test": "test_batch"}
    labels = ["label"]

    def run(self, fields: list[str] | None = None) -> MSRStatus:
        if fields and not isinstance(fields, list):
            raise ValueError(f"'fields' must be a list of the fields to index, but got {fields!r}")
        types = {"id": "int64", **dict.fromkeys(self.labels, "int64"), "data": "bytes"}
        for suffix, pattern in self.parts.items():
            files = sorted(path for path in folder(self.source).iterdir() if re.fullmatch(pattern, path.name))
            if not files:
                raise ParamValueError(f"{self.source} has no file named {pattern}")
            rows = (row for path in files for row in self._rows(path))
            self._write(suffix, types, fields, ({"id": number, **row} for number, row in enumerate(rows)))
        return SUCCESS

    def _rows(self, path: Any) -> Iterator[dict[str, Any]]:
        with reading(path) as file:
            try:
                batch = _ArraysOnly(file, encoding="bytes").load()
                batch = {os.fsdecode(key): value for key, value in batch.items()}
                images = batch["data"].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
                labels = [batch[f"{name}s"] for name in self.labels]
            except (pickle.UnpicklingError, KeyError, ValueError, AttributeError) as error:
                raise ValueError(f"{path} is not one of CIFAR's Python files: {error}") from None
        for image, *classes in zip(images, *labels):
            yield {"data": _jpeg(image), **dict(zip(self.labels, classes))}


class Cifar100ToMR(Cifar10ToMR):
    """CIFAR-100's Python files, as JPEG images in `destination` and `destination`_test."""

    parts = {"": "train", "_test": "test"}
    labels = ["fine_label", "coarse_label"]


class ImageNetToMR(Converter):
    """The JPEG files of the folders that `map_file` lists, a line for each: its name, then its label."""

    def __init__(self, map_file: str, image_dir: str, destination: str, partition_number: int = 1) -> None:
        super().__init__(map_file, destination, partition_number)
        self.image_dir = image_dir

    def run(self) -> MSRStatus:
        types = {"label": "int32", "image": "bytes", "file_name": "string"}
        return self._write("", types, ["label", "file_name"], self._rows())

    def _rows(self) -> Iterator[dict[str, Any]]:
        root = folder(self.image_dir)
        for place, line in lines(self.source):
            found = re.fullmatch(r"\s*(.+?)\s+(-?\d+)\s*", line)
            if not found:
                raise ValueError(f"{place} must be a folder's name and a label, but is {line!r}")
            if not (root / found[1]).is_dir():
                log.warning(f"{place}: there is no folder {root / found[1]}")
            for path in sorted((root / found[1]).glob("[!.]*")):
                if path.suffix.lower() in (".jpg", ".jpeg"):
                    yield {"file_name": str(path), "label": int(found[2]), "image": read_bytes(path).tobytes()}


class CsvToMR(Converter):
    """A CSV file with a header. A column is int64, float64 or a truth value if all its cells are, and else text."""

    def __init__(
        self, source: str, destination: str, columns_list: list[str] | None = None, partition_number: int = 1
    ) -> None:
        if not isinstance(columns_list or [], list):
            raise ValueError(f"'columns_list' must be a list of names, but got {columns_list!r}")
        super().__init__(source, destination, partition_number)
        self.columns_list = columns_list

    def run(self) -> MSRStatus:
        header, *records = [cells for _, cells in csv_records(self.source, ",")] or [[]]
        if len(set(header)) < len(header):
            raise ValueError(f"{self.source} has two columns of one name; its columns are {header}")
        types, columns = {}, {}
        for name in self.columns_list or header:
            if name not in header:
                raise ValueError(f"{self.source} has no column {name!r}; its columns are {header}")
            types[name], columns[name] = _typed([cells[header.index(name)] for cells in records])
        return self._write("", types, list(types), (dict(zip(columns, row)) for row in zip(*columns.values())))


def _int64(cell: str) -> int:
    if not re.fullmatch(r"\s*[-+]?[0-9]+\s*", cell):  # Python would also read "1_2"
        raise ValueError(cell)
    return int(cell)


def _float64(cell: str) -> float:
    if "_" in cell:
        raise ValueError(cell)
    return math.nan if cell in _NO_NUMBER else float(cell)


def _truth(cell: str) -> int:
    return ["false", "true"].index(cell.lower())


def _typed(cells: list[str]) -> tuple[str, list[Any]]:
    readers: dict[str, Any] = {"int64": _int64, "float64": _float64, "int32": _truth}
    for kind, read in readers.items():
        try:
            return kind, list(map(read, cells))
        except ValueError:
            continue
    return "string", cells


class TFRecordToMR(Converter):
    """A TFRecord file. `feature_dict` holds TensorFlow's FixedLenFeature, or anything with its three attributes."""

    @checked
    def __init__(self, source: Any, destination: Any, feature_dict: dict, bytes_fields: Any = None) -> None:
        super().__init__(source, destination)
        self.feature_dict, self.fields = feature_dict, {}
        for key, feature in feature_dict.items():
            kind, shape = getattr(feature.dtype, "name", feature.dtype), list(feature.shape)
            if len(shape) > 1 or (shape and kind == "string"):
                raise ValueError(f"the feature {key!r} must be a string, a number or a vector of numbers")
            self.fields[key] = {"type": kind, "shape": shape} if shape else {"type": kind}
        for key in bytes_fields or []:
            if self.fields.get(key) != {"type": "string"}:
                raise ValueError(f"'bytes_fields' must name string features, but {key!r} is not one")
            self.fields[key] = {"type": "bytes"}

    def run(self) -> MSRStatus:
        types = {re.sub(r"\W", "_", key): field for key, field in self.fields.items()}
        return self._write("", types, None, (dict(zip(types, values)) for values in self._values()))

    def _values(self) -> Iterator[list[Any]]:
        for position, example in tfrecord.records(self.source):
            with tfrecord.blaming(self.source, position, raised=ValueError):
                features = tfrecord.features(example)
                values = [self._value(key, features.get(key)) for key in self.fields]
            yield values

    def _value(self, key: str, found: Any) -> Any:
        field = self.fields[key]
        if found is None:
            if (default := self.feature_dict[key].default_value) is None:
                raise ValueError(f"it has no feature {key!r}")
            found = [default.encode()] if isinstance(default, str) else np.ravel(default)
        if [len(found)] != field.get("shape", [1]):
            raise ValueError(f"its feature {key!r} has {len(found)} values, which does not fit {field}")
        if "shape" in field:
            return found
        return found[0].decode() if field["type"] == "string" else found[0]
