"""Converters from other formats to MindRecord."""

from __future__ import annotations

import math
import os
import pickle
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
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
from .errors import MSRStatus, ParamValueError, file_path
from .writing import FileWriter, field_names, write_all

__all__ = ["Cifar10ToMR", "Cifar100ToMR", "CsvToMR", "ImageNetToMR", "MnistToMR", "TFRecordToMR"]

_OTHER_IMAGES = (".png", ".bmp", ".gif", ".tif", ".tiff", ".webp")
_NO_NUMBER = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null"}  # to pandas, which MindSpore used


class Converter:
    """A subclass defines `run`."""

    @checked
    def __init__(self, source: Any, destination: Any, partition_number: int = 1) -> None:
        self.source, self.destination = str(Path(source).absolute()), file_path(destination)
        self.partition_number = partition_number
        if not os.path.exists(self.source):
            raise FileNotFoundError(f"{self.source} does not exist")

    def run(self, *args: Any, **kwargs: Any) -> MSRStatus:
        raise NotImplementedError

    def transform(self, *args: Any, **kwargs: Any) -> MSRStatus:
        return self.run(*args, **kwargs)

    def _writer(self, suffix: str, types: dict[str, Any], index: Any = None) -> FileWriter:
        target = FileWriter(self.destination + suffix, self.partition_number)
        target.add_schema({name: kind if isinstance(kind, dict) else {"type": kind} for name, kind in types.items()})
        if index:
            target.add_index(index)
        return target


def _jpeg(pixels: np.ndarray) -> bytes:
    return optional("cv2", "vision").imencode(".jpeg", np.ascontiguousarray(pixels[..., ::-1]))[1].tobytes()


class MnistToMR(Converter):
    """MNIST, as JPEG images in `destination`_train.mindrecord and `destination`_test.mindrecord."""

    def run(self) -> MSRStatus:
        types, usages = {"label": "int64", "data": "bytes"}, ("train", "test")
        return write_all({self._writer(f"_{part}.mindrecord", types, ["label"]): self._rows(part) for part in usages})

    def _rows(self, usage: str) -> Iterator[dict[str, Any]]:
        images, labels = read_mnist(folder(self.source), usage, counted=False)
        for image, label in zip(images, labels):
            yield {"label": label, "data": _jpeg(image)}


class _ArraysOnly(pickle.Unpickler):
    """CIFAR's Python files are pickles, which could otherwise run any code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] != "numpy" or name not in ("ndarray", "dtype", "_reconstruct"):
            raise pickle.UnpicklingError(f"it refers to {module}.{name}")
        return np.empty(0).__reduce__()[0] if name == "_reconstruct" else getattr(np, name)


class _CifarToMR(Converter):
    parts: dict[str, str]
    labels: list[str]

    def run(self, fields: list[str] | None = None) -> MSRStatus:
        if fields and not isinstance(fields, list):
            raise ValueError(f"'fields' must be a list of the fields to index, but got {fields!r}")
        types = {"id": "int64", **dict.fromkeys(self.labels, "int64"), "data": "bytes"}
        parts: dict[FileWriter, Iterable[dict[str, Any]]] = {}
        for suffix, pattern in self.parts.items():
            files = sorted(path for path in folder(self.source).iterdir() if re.fullmatch(pattern, path.name))
            if not files:
                raise ParamValueError(f"{self.source} has no file named {pattern}")
            rows = (row for path in files for row in self._rows(path))
            parts[self._writer(suffix, types, fields)] = ({"id": number, **row} for number, row in enumerate(rows))
        return write_all(parts)

    def _rows(self, path: Any) -> Iterator[dict[str, Any]]:
        with reading(path) as file:
            try:
                batch = _ArraysOnly(file, encoding="bytes").load()
                batch = {os.fsdecode(key): value for key, value in batch.items()}
                images = batch["data"].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
                labels = [batch[f"{name}s"] for name in self.labels]
                if any(len(classes) != len(images) for classes in labels):
                    raise ValueError(f"its {len(images)} images do not each have a label")
            except (pickle.UnpicklingError, KeyError, ValueError, TypeError, AttributeError, MemoryError) as error:
                raise ValueError(f"{path} is not one of CIFAR's Python files: {error}") from None
        for image, *classes in zip(images, *labels):
            yield {"data": _jpeg(image), **dict(zip(self.labels, classes))}


class Cifar10ToMR(_CifarToMR):
    """CIFAR-10's Python files, as JPEG images in `destination` and `destination`_test."""

    parts = {"": r"data_batch_\d+", "_test": "test_batch"}
    labels = ["label"]


class Cifar100ToMR(_CifarToMR):
    """CIFAR-100's Python files, as JPEG images in `destination` and `destination`_test."""

    parts = {"": "train", "_test": "test"}
    labels = ["fine_label", "coarse_label"]


class ImageNetToMR(Converter):
    """The JPEG files of the folders that `map_file` lists, a line for each: its name, then its label."""

    def __init__(self, map_file: str, image_dir: str, destination: str, partition_number: int = 1) -> None:
        super().__init__(map_file, destination, partition_number)
        self.image_dir, self._root = image_dir, Path(image_dir).absolute()

    def run(self) -> MSRStatus:
        types = {"label": "int32", "image": "bytes", "file_name": "string"}
        return write_all({self._writer("", types, ["label", "file_name"]): self._rows()})

    def _rows(self) -> Iterator[dict[str, Any]]:
        root = folder(self._root)
        for name, label in self._labels().items():
            if not (root / name).is_dir():  # a map of all the classes also serves for a few
                log.warning(f"{self.source} lists {name}, but there is no folder {root / name}")
            for path in sorted((root / name).glob("[!.]*"), key=str):
                if path.suffix.lower() in (".jpg", ".jpeg"):
                    given = os.path.join(self.image_dir, name, path.name)
                    yield {"file_name": given, "label": label, "image": read_bytes(path).tobytes()}
                elif path.suffix.lower() in _OTHER_IMAGES or (path.is_dir() and any(path.glob("[!.]*"))):
                    raise ValueError(f"{path} would be left out: only JPEG files directly in {root / name} are taken")

    def _labels(self) -> dict[str, int]:
        labels: dict[str, int] = {}
        for place, line in lines(self.source):
            words = line.strip().rsplit(maxsplit=1)
            if len(words) != 2 or not re.fullmatch(r"-?\d+", words[1]):
                raise ValueError(f"{place} must be a folder's name and a label, but is {line!r}")
            if labels.setdefault(words[0], int(words[1])) != int(words[1]):
                raise ValueError(f"{place} gives {words[0]} a second label")
        if not any((self._root / name).is_dir() for name in labels):
            raise ValueError(f"{self._root} has none of the folders that {self.source} lists")
        return labels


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
            position = header.index(name)
            types[name], columns[name] = _typed([cells[position] for cells in records])
        return write_all({self._writer("", types): (dict(zip(columns, row)) for row in zip(*columns.values()))})


def _int64(cell: str) -> int:
    if not re.fullmatch(r"\s*[-+]?[0-9]+\s*", cell):  # Python would also read "1_2"
        raise ValueError(cell)
    return int(np.int64(int(cell)))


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
        except OverflowError:  # long ids, whose last digits a float would lose
            break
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
        types = dict(zip(field_names(self.fields), self.fields.values()))
        return write_all({self._writer("", types): (dict(zip(types, values)) for values in self._values())})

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
