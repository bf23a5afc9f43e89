"""Small images, packed many to a file."""

from __future__ import annotations

import functools
import math
import re
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ...core.checks import Function, checked
from ...core.settings import differences, log
from ...formats.streams import BadFile
from ..files import blaming, folder, lines, read_bytes, tell, visible, whole
from ..kinds import VisionBaseDataset
from ..rows import Row
from .base import MappableDataset, Shuffle, StreamedDataset

__all__ = ["Cifar10Dataset", "Cifar100Dataset", "FashionMnistDataset", "KMnistDataset", "MnistDataset", "USPSDataset"]

Usage = Literal["train", "test", "all"] | None
_USPS_PLACES = tuple(map(str, range(1, 257)))


def _usage_is_optional(init: Function) -> Function:
    """Up to 0.7 there was no `usage`, and `num_samples` came second."""

    @functools.wraps(init)
    def shifting(self: Any, *args: Any, **kwargs: Any) -> None:
        is_old = len(args) > 1 and (type(args[1]) is int or (args[1] is None and differences.SOURCES_LACK_USAGE))
        init(self, *((args[0], None, *args[1:]) if is_old else args), **kwargs)

    return shifting  # type: ignore[return-value]


class PackedImages(MappableDataset, VisionBaseDataset):
    """A subclass defines `read`, which gives each column as one array."""

    @_usage_is_optional
    @checked
    def __init__(
        self,
        dataset_dir: Any,
        usage: Usage = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_dir, self.usage = folder(dataset_dir), usage or "all"

    def read(self) -> Sequence[np.ndarray]:
        raise NotImplementedError

    def load(self) -> range:
        with blaming(self.dataset_dir):
            self._columns = self.read()
        return range(len(self._columns[0]))

    def fetch(self, entry: int) -> Row:
        return tuple(np.array(column[entry], order="C") for column in self._columns)

    def labels(self, column: str) -> Sequence[Any]:
        return self._columns[1].tolist()


class _IdxImages(PackedImages):
    column_names = ("image", "label")

    def read(self) -> Sequence[np.ndarray]:
        images, labels = read_mnist(self.dataset_dir, self.usage)
        return (images > 0) * np.uint8(255) if differences.MNIST_IS_BLACK_AND_WHITE else images, labels


class MnistDataset(_IdxImages):
    """Digits of 28 × 28 × 1, from IDX files, which may be gzipped."""


class FashionMnistDataset(_IdxImages):
    """Clothes, in MNIST's format."""


class KMnistDataset(_IdxImages):
    """Japanese characters, in MNIST's format."""


def read_mnist(directory: Path, usage: str, counted: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """Images and labels. Files come in the order of their names, so the test set is first, as in MindSpore.

    Unless `counted`, the files may hold fewer items than their headers say, as MindSpore's converter allowed.
    """
    images, labels = [], []
    for pair in _mnist_files(directory, usage):
        images.append(read_idx(pair[0], (28, 28), counted))
        labels.append(read_idx(pair[1], (), counted))
        if len(images[-1]) != len(labels[-1]):
            mismatch = f"{pair[0]} has {len(images[-1])} images, but {pair[1]} has {len(labels[-1])} labels"
            if counted:
                raise BadFile(mismatch)
            log.warning(f"{mismatch}; the surplus is left out")
            images[-1], labels[-1] = images[-1][: len(labels[-1])], labels[-1][: len(images[-1])]
    if not images:
        raise BadFile(f"{directory} has no MNIST files for usage {usage!r}, such as train-images-idx3-ubyte")
    return np.concatenate(images)[..., None], np.concatenate(labels).astype(np.uint32)


def _mnist_files(directory: Path, usage: str) -> list[tuple[Path, Path]]:
    """Each file of images, with that of its labels. Of a file that is there packed and unpacked, one is taken."""
    prefix = {"train": "train", "test": "t10k", "all": ""}[usage]
    pattern = re.compile(rf"(.*{prefix})-(images|labels)(.*)idx[13].ubyte(.*?)(\.gz)?(?<!\.zip)(?<!\.md5)")
    parts: dict[tuple[str, ...], dict[str, Path]] = {}
    for path in filter(Path.is_file, visible(directory)):
        if found := pattern.fullmatch(path.name.lower()):
            kinds = parts.setdefault((found[1], found[3].strip(".-"), found[4]), {})
            if kinds.setdefault(found[2], path) != path and not found[5] and kinds[found[2]].suffix != ".gz":
                tell("a second copy is left out, though MindSpore read it too", [path])
    for kinds in parts.values():
        if len(kinds) == 1:
            raise BadFile(f"{min(kinds.values())} is alone; MNIST needs a file of images and a file of labels")
    return [(kinds["images"], kinds["labels"]) for kinds in parts.values()]


def read_idx(path: Path, item_shape: tuple[int, ...], counted: bool = True) -> np.ndarray:
    header, content = struct.Struct(f">{2 + len(item_shape)}I"), whole(path)
    with blaming(path):
        magic, *shape = header.unpack(content[: header.size].ljust(header.size))
        if magic != 0x800 + len(shape) or tuple(shape[1:]) != item_shape:
            raise ValueError(f"its header is not that of MNIST's {'images' if item_shape else 'labels'}")
        values = np.frombuffer(content, np.uint8, offset=header.size)
        if counted and len(values) != math.prod(shape):
            raise ValueError(f"by its header it needs {math.prod(shape)} bytes of data, but it has {len(values)}")
        return values.reshape(-1, *item_shape)


class _CifarImages(PackedImages):
    file_names: dict[str, str]
    published_rows: int  # in a file

    def read(self) -> Sequence[np.ndarray]:
        pattern = rf"({self.file_names[self.usage]}).*\.bin$"
        files = [path for path in visible(self.dataset_dir) if re.search(pattern, path.name, re.I)]
        if not files:
            raise BadFile(f"{self.dataset_dir} has no .bin files of CIFAR's binary version for usage {self.usage!r}")
        labels = len(self.column_names) - 1
        size = labels + 3 * 32 * 32
        parts = list(map(read_bytes, files))
        for path, part in zip(files, parts):
            count, rest = divmod(len(part), size)
            if rest or not count:
                raise BadFile(f"{path}: record {count}, at byte {count * size}, has {rest} of its {size} bytes")
            if count > (usual := 10000 if "test" in path.name else self.published_rows):
                log.warning(f"all {count} records of {path} are read; MindSpore stopped after {usual}")
        records = np.concatenate(parts).reshape(-1, size)
        images = records[:, labels:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
        return images, *records[:, :labels].T.astype(np.uint32)


class Cifar10Dataset(_CifarImages):
    """Images of 32 × 32 × 3, from CIFAR-10's binary files."""

    column_names = ("image", "label")
    file_names = {"train": "data_batch", "test": "test_batch", "all": "batch"}
    published_rows = 10000


class Cifar100Dataset(_CifarImages):
    """Images of 32 × 32 × 3, from CIFAR-100's binary files."""

    column_names = ("image", "coarse_label", "fine_label")
    file_names = {"train": "train", "test": "test", "all": "train|test"}
    published_rows = 50000


class USPSDataset(StreamedDataset, VisionBaseDataset):
    """Digits of 16 × 16 × 1, from the text files `usps` and `usps.t`."""

    column_names = ("image", "label")

    @checked
    def __init__(
        self,
        dataset_dir: Any,
        usage: Usage = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: Any = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, num_samples, shuffle, num_shards, shard_id, cache)
        names = {"train": ["usps"], "test": ["usps.t"]}.get(usage or "all", ["usps", "usps.t"])
        self.dataset_files = [str(folder(dataset_dir) / name) for name in names]

    def records(self, path: str) -> Iterator[Any]:
        return lines(path)

    def parse(self, record: tuple[str, str]) -> Row:
        with blaming(record[0]):
            label, *pixels = record[1].split()
            places, _, texts = zip(*(pixel.partition(":") for pixel in pixels or [""]))
            if places != _USPS_PLACES or not 1 <= int(label) <= 2**32:
                raise ValueError("it must have a label from 1 up, and the pixels 1:value to 256:value in order")
            levels = np.array(texts, np.float32).astype(float)
            if not (abs(levels) <= 1).all():
                raise ValueError("its pixels must be from -1 to 1")
            return ((levels + 1) / 2 * 255).astype(np.uint8).reshape(16, 16, 1), np.array(int(label) - 1, np.uint32)
