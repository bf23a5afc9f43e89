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
from ...formats.streams import BadFile, read_exactly, reading
from ..files import blaming, folder, lines, visible
from ..rows import Row
from .base import MappableDataset, Shuffle, StreamedDataset

__all__ = ["Cifar10Dataset", "Cifar100Dataset", "FashionMnistDataset", "KMnistDataset", "MnistDataset", "USPSDataset"]

Usage = Literal["train", "test", "all"] | None


def _usage_is_optional(init: Function) -> Function:
    """Up to 0.7 there was no `usage`, and `num_samples` came second."""

    @functools.wraps(init)
    def shifting(self: Any, *args: Any, **kwargs: Any) -> None:
        is_old = len(args) > 1 and (type(args[1]) is int or (args[1] is None and differences.SOURCES_LACK_USAGE))
        init(self, *((args[0], None, *args[1:]) if is_old else args), **kwargs)

    return shifting  # type: ignore[return-value]


class PackedImages(MappableDataset):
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
        self._columns = self.read()
        return range(len(self._columns[0]))

    def fetch(self, entry: int) -> Row:
        return tuple(np.array(column[entry], order="C") for column in self._columns)

    def labels(self, column: str) -> Sequence[Any]:
        return self._columns[1].tolist()


class MnistDataset(PackedImages):
    """Digits of 28 × 28 × 1, from IDX files, which may be gzipped."""

    column_names = ("image", "label")

    def read(self) -> Sequence[np.ndarray]:
        images, labels = read_mnist(self.dataset_dir, self.usage)
        return (images > 0) * np.uint8(255) if differences.MNIST_IS_BLACK_AND_WHITE else images, labels


class FashionMnistDataset(MnistDataset):
    """Clothes, in MNIST's format."""


class KMnistDataset(MnistDataset):
    """Japanese characters, in MNIST's format."""


def read_mnist(directory: Path, usage: str, counted: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """Images and labels. With both parts, the test set comes first, as in MindSpore.

    Unless `counted`, the files may hold fewer items than their headers say, as MindSpore's converter allowed.
    """
    images, labels = [], []
    files = [path for path in visible(directory) if path.is_file()]
    for prefix in {"train": ["train"], "test": ["t10k"], "all": ["t10k", "train"]}[usage]:
        patterns = rf"{prefix}-images.idx3.ubyte(\.gz)?$", rf"{prefix}-labels.idx1.ubyte(\.gz)?$"
        pair = [next((path for path in files if re.search(name, path.name, re.I)), None) for name in patterns]
        if not any(pair):
            continue
        if pair[0] is None or pair[1] is None:
            raise BadFile(f"{pair[0] or pair[1]} is alone; MNIST needs a file of images and a file of labels")
        images.append(_read_idx(pair[0], (28, 28), counted))
        labels.append(_read_idx(pair[1], (), counted))
        if len(images[-1]) != len(labels[-1]):
            mismatch = f"{pair[0]} has {len(images[-1])} images, but {pair[1]} has {len(labels[-1])} labels"
            if counted:
                raise BadFile(mismatch)
            log.warning(f"{mismatch}; the surplus is left out")
            images[-1], labels[-1] = images[-1][: len(labels[-1])], labels[-1][: len(images[-1])]
    if not images:
        raise BadFile(f"{directory} has no MNIST files for usage {usage!r}, such as train-images-idx3-ubyte")
    return np.concatenate(images)[..., None], np.concatenate(labels).astype(np.uint32)


def _read_idx(path: Path, item_shape: tuple[int, ...], counted: bool) -> np.ndarray:
    rank = 1 + len(item_shape)
    with reading(path) as file, blaming(path):
        magic, *shape = struct.unpack(f">{1 + rank}I", read_exactly(file, 4 + 4 * rank))
        if magic != 0x800 + rank or tuple(shape[1:]) != item_shape:
            raise ValueError(f"its header is not that of MNIST's {'images' if item_shape else 'labels'}")
        content = read_exactly(file, math.prod(shape)) if counted else file.read()
        return np.frombuffer(content, np.uint8).reshape(-1, *item_shape)


class Cifar10Dataset(PackedImages):
    """Images of 32 × 32 × 3, from CIFAR-10's binary files."""

    column_names: Sequence[str] = ("image", "label")
    file_names = {"train": "data_batch", "test": "test_batch", "all": "data_batch|test_batch"}

    def read(self) -> Sequence[np.ndarray]:
        pattern = rf"({self.file_names[self.usage]}).*\.bin$"
        files = [path for path in visible(self.dataset_dir) if re.search(pattern, path.name, re.I)]
        if not files:
            raise BadFile(f"{self.dataset_dir} has no .bin files of CIFAR's binary version for usage {self.usage!r}")
        labels = len(self.column_names) - 1
        size = labels + 3 * 32 * 32
        for path in files:
            whole, rest = divmod(path.stat().st_size, size)
            if rest or not whole:
                raise BadFile(f"{path}: record {whole}, at byte {whole * size}, has {rest} of its {size} bytes")
        records = np.concatenate([np.memmap(path, np.uint8, "r") for path in files]).reshape(-1, size)
        images = records[:, labels:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
        return images, *records[:, :labels].T.astype(np.uint32)


class Cifar100Dataset(Cifar10Dataset):
    """Images of 32 × 32 × 3, from CIFAR-100's binary files."""

    column_names = ("image", "coarse_label", "fine_label")
    file_names = {"train": "train", "test": "test", "all": "train|test"}


class USPSDataset(StreamedDataset):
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
            levels = np.array([pixel.partition(":")[2] for pixel in pixels], np.float32).astype(float)
            return ((levels + 1) / 2 * 255).astype(np.uint8).reshape(16, 16, 1), np.array(int(label) - 1, np.uint32)
