"""Published collections of small images, which come many to a file."""

import bisect
import functools
import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np

from ...core.checks import Must, NonNegativeInt, PositiveInt
from ...core.random.engines import Twister
from ...formats.streams import BadFile
from ..files import blaming, lines, read_bytes
from ..kinds import UnionBaseDataset, VisionBaseDataset
from ..rows import Row
from ._published import Listed, TwoParts, chosen, whole_numbers
from .packed import read_idx
from .paired import read_matlab

__all__ = [
    *("EMnistDataset", "FakeImageDataset", "PhotoTourDataset", "QMnistDataset"),
    *("STL10Dataset", "SVHNDataset", "SemeionDataset"),
]

Part = tuple[Path, np.ndarray, np.ndarray]


class _Packed(Listed, VisionBaseDataset):
    """A subclass defines `parts`: each file, with its images and its labels. They are never copied into one array."""

    column_names = ("image", "label")

    def parts(self) -> Iterable[Part]:
        raise NotImplementedError

    def load(self) -> range:
        self._parts = list(self.parts())
        for path, images, labels in self._parts:
            if len(images) != len(labels):
                raise BadFile(f"{path} has {len(images)} images, but there are {len(labels)} labels for it")
        self._starts = [0, *itertools.accumulate(len(images) for _, images, _ in self._parts)]
        return range(self._starts[-1])

    def fetch(self, entry: int) -> Row:
        part = bisect.bisect(self._starts, entry) - 1
        return tuple(np.array(column[entry - self._starts[part]], order="C") for column in self._parts[part][1:])

    def labels(self, column: str) -> Sequence[Any]:
        return [label for *_, labels in self._parts for label in labels.reshape(len(labels), -1)[:, 0].tolist()]


class EMnistDataset(_Packed):
    """Digits and letters, in MNIST's format. They are stored transposed, and come that way."""

    name: Literal["byclass", "bymerge", "balanced", "letters", "digits", "mnist"]
    usage: TwoParts = "all"

    def parts(self) -> Iterable[Part]:
        stems = [f"emnist-{self.name}-{part}" for part in chosen(self.usage, test="test", train="train")]
        for stem in [stem for stem in stems if any(self.dataset_dir.glob(f"{stem}*"))] or stems:
            path, labels = self.find(f"{stem}-images-idx3-ubyte"), self.find(f"{stem}-labels-idx1-ubyte")
            yield path, read_idx(path, (28, 28))[..., None], read_idx(labels, ()).astype(np.uint32)


class QMnistDataset(_Packed):
    """MNIST, rebuilt from its sources. Unless `compat`, a label is eight numbers, of which the first is the digit."""

    usage: Literal["train", "test", "test10k", "test50k", "nist", "all"] = "all"
    compat: bool = True

    def parts(self) -> Iterable[Part]:
        start, stop = {"test10k": (0, 10000), "test50k": (10000, 60000)}.get(self.usage, (0, None))
        for stem in chosen("test" if stop else self.usage, train="qmnist-train", test="qmnist-test", nist="xnist"):
            path, labels_path = self.find(f"{stem}-images-idx3-ubyte"), self.find(f"{stem}-labels-idx2-int")
            images = read_idx(path, (28, 28))[..., None]
            if len(images) < (stop or 0):
                raise BadFile(f"{path} has {len(images)} images, but {self.usage!r} needs {stop}")
            with blaming(labels_path):
                numbers = read_bytes(labels_path).view(">u4").astype(np.uint32)
                if numbers[:3].tolist() != [0xC02, len(images), 8] or len(numbers) != 3 + 8 * len(images):
                    raise ValueError(f"it must be an IDX file of 8 ints for each of the {len(images)} images")
            labels = numbers[3:].reshape(-1, 8)[start:stop]
            yield path, images[start:stop], labels[:, 0] if self.compat else labels


class STL10Dataset(_Packed):
    """Images of 96 × 96 × 3 in ten classes. Those without a class have the label -1."""

    usage: Literal["train", "test", "unlabeled", "train+unlabeled", "all"] = "all"

    def parts(self) -> Iterable[Part]:
        for part in ("test", "train", "unlabeled") if self.usage == "all" else self.usage.split("+"):
            pixels = read_bytes(path := self.find(f"{part}_X.bin"))
            if len(pixels) % (3 * 96 * 96):
                raise BadFile(f"{path} ends in the middle of an image")
            images = pixels.reshape(-1, 3, 96, 96).transpose(0, 3, 2, 1)
            labels = np.zeros(len(images)) if part == "unlabeled" else read_bytes(self.find(f"{part}_y.bin"))
            yield path, images, labels.astype(np.int32) - 1


class SVHNDataset(
    _Packed, UnionBaseDataset, then="num_samples num_parallel_workers shuffle sampler num_shards shard_id"
):
    """House numbers of 32 × 32 × 3, from MATLAB files."""

    usage: Literal["train", "test", "extra", "all"] = "all"

    def parts(self) -> Iterable[Part]:
        for part in chosen(self.usage, train="train", test="test", extra="extra"):
            with blaming(path := self.find(f"{part}_32x32.mat")):
                content = read_matlab(path)
                labels = whole_numbers(content["y"].ravel(), np.uint32)
                yield path, content["X"].transpose(3, 0, 1, 2), labels * (labels != 10)


class SemeionDataset(_Packed):
    """Digits of 16 × 16, in black and white, from the text file semeion.data."""

    def parts(self) -> Iterable[Part]:
        rows = []
        for place, line in lines(path := self.find("semeion.data")):
            with blaming(place):
                rows.append(whole_numbers(line.split(), np.uint8))
                if len(rows[-1]) != 266 or not rows[-1][256:].any():
                    raise ValueError("it must have 256 pixels, and then 10 flags of which one is set")
        table = np.array(rows, np.uint8).reshape(-1, 266)
        yield path, table[:, :256].reshape(-1, 16, 16), (table[:, 256:] > 0).argmax(1).astype(np.uint32)


@functools.lru_cache(maxsize=8)
def _patches(path: Path, _changed: float) -> np.ndarray:
    from ..vision.decoding import decode

    sheet = decode(read_bytes(path), str(path))[..., :1]
    if sheet.shape != (1024, 1024, 1):
        raise BadFile(f"{path} must have 1024 × 1024 pixels, but has {sheet.shape[:2]}")
    return sheet.reshape(16, 64, 16, 64, 1).swapaxes(1, 2).reshape(256, 64, 64, 1)


class PhotoTourDataset(Listed, VisionBaseDataset):
    """Grey patches of 64 × 64 × 1; for testing, pairs of them, with whether both show one point."""

    name: Literal["notredame", "yosemite", "liberty", "notredame_harris", "yosemite_harris", "liberty_harris"]
    usage: Literal["train", "test"] = "train"

    def get_col_names(self) -> list[str]:
        return ["image"] if self.usage == "train" else ["image1", "image2", "matches"]

    def load(self) -> list[tuple[int, ...]]:
        self._sheets = sorted(self.find(self.name).glob("[!.]*.[bB][mM][pP]"), key=str)
        entries: list[tuple[int, ...]] = []
        table = "info.txt" if self.usage == "train" else "m50_100000_100000_0.txt"
        for number, (place, line) in enumerate(lines(self.find(f"{self.name}/{table}"))):
            with blaming(place):
                cells = whole_numbers(line.split(), np.uint32).tolist()
                entries.append((number,) if self.usage == "train" else (cells[0], cells[3], cells[1] == cells[4]))
                if max(entries[-1][:2]) >= 256 * len(self._sheets):
                    raise ValueError(f"its patch is past the last of the {len(self._sheets)} .bmp files")
        return entries

    def fetch(self, entry: tuple[int, ...]) -> Row:
        sheets = [self._sheets[patch // 256] for patch in entry[:2]]
        images = [_patches(sheet, sheet.stat().st_mtime)[patch % 256].copy() for sheet, patch in zip(sheets, entry)]
        return *images, *(np.array(match, np.uint32) for match in entry[2:])


class FakeImageDataset(Listed, VisionBaseDataset):
    """Noise with random labels. A row depends only on `base_seed` and its number."""

    _fields = {}  # it has no 'dataset_dir'

    num_images: PositiveInt = 1000
    image_size: Annotated[Sequence[PositiveInt], Must("of length 3", lambda size: len(size) == 3)] = (224, 224, 3)
    num_classes: PositiveInt = 10  # type: ignore[assignment]  # it hid the method in MindSpore too
    base_seed: NonNegativeInt = 0
    column_names = ("image", "label")

    def load(self) -> range:
        return range(self.base_seed, self.base_seed + self.num_images)

    def fetch(self, entry: int) -> Row:
        count = int(np.prod(self.image_size))
        noise = np.maximum(Twister(entry).normals(-(-count // 8), np.float64), 0)
        pixels = noise.view(np.uint8)[:count]  # MindSpore took the floats' bytes for pixels
        return pixels.reshape(self.image_size), np.array(Twister(entry).below(self.num_classes), np.uint32)

    def labels(self, column: str) -> Sequence[int]:
        return [Twister(seed).below(self.num_classes) for seed in self.entries]
