"""Image files with classes or attributes."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np

from ...core.checks import Must, checked, one_of, renamed
from ...core.settings import log
from ...formats.streams import BadFile
from ..files import blaming, existing_file, folder, lines, names_in, read_bytes, visible
from ..rows import Row
from ._images import ImageFiles

__all__ = ["CelebADataset", "ImageFolderDataset", "ImageFolderDatasetV2", "ManifestDataset"]

_NAMES_TO_INTS = Must("from names to ints", lambda classes: all(isinstance(n, int) for n in classes.values()))
ClassIndexing = Annotated[dict, _NAMES_TO_INTS] | None

_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".ppm", ".pgm", ".pbm", ".jp2")
_IMAGE_STARTS = (b"\xff\xd8\xff", b"\x89PNG")


def _with_extensions(files: list[Path], extensions: Sequence[str]) -> list[Path]:
    """Case counts, as it did in MindSpore, unless that would leave no file."""
    lower_case = tuple(extension.lower() for extension in extensions)
    similar = [path for path in files if path.name.lower().endswith(lower_case)]
    exact = [path for path in similar if path.name.endswith(tuple(extensions))]
    if exact and (others := set(similar) - set(exact)):
        log.warning(f"'extensions' leaves out {len(others)} files whose suffix is in another case: {min(others)}, ...")
    return exact or similar


def _is_image(path: Path) -> bool:
    return path.name.lower().endswith(_IMAGE_SUFFIXES) or read_bytes(path)[:4].tobytes().startswith(_IMAGE_STARTS)


class ImageFolderDataset(ImageFiles):
    """A folder for each class. Labels follow the folders' sorted names, unless `class_indexing` gives them."""

    column_names = ("image", "label")

    @checked
    def __init__(
        self,
        dataset_dir: Any,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        extensions: Sequence[str] | None = None,
        class_indexing: ClassIndexing = None,
        decode: bool | None = False,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
        decrypt: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_dir, self.extensions, self.class_indexing = folder(dataset_dir), extensions, class_indexing
        self.read_with(decode, decrypt)

    def get_class_indexing(self) -> dict[str, int]:
        names = [path.name for path in visible(self.dataset_dir) if path.is_dir()]
        return dict(self.class_indexing or zip(names, range(len(names))))

    def num_classes(self) -> int:
        return len(self.get_class_indexing())

    def load(self) -> list[tuple[str, int]]:
        classes = self.get_class_indexing()
        folders = [path for path in visible(self.dataset_dir) if path.name in classes and path.is_dir()]
        files = [path for directory in folders for path in visible(directory) if not path.is_dir()]
        if not files:
            log.warning(f"{self.dataset_dir} has no images in folders of their own, one for each class")
        if self.extensions:
            kept = _with_extensions(files, self.extensions)
        else:
            kept = list(filter(_is_image, files)) or files  # with no image at all, the files are data of another kind
            if strays := set(files) - set(kept):
                log.warning(
                    f"ImageFolderDataset leaves out {len(strays)} files that are not images: {min(strays)}, ..."
                )
        return [(str(path), classes[path.parent.name]) for path in kept]

    def fetch(self, entry: tuple[str, int]) -> Row:
        return self.image(entry[0]), np.array(entry[1], np.int32)

    def labels(self, column: str) -> list[int]:
        return [label for _, label in self.entries]


ImageFolderDatasetV2 = ImageFolderDataset


class ManifestDataset(ImageFiles):
    """A line of JSON for each image, as ModelArts wrote them. An image with several classes has a vector of labels."""

    column_names = ("image", "label")

    @checked
    def __init__(
        self,
        dataset_file: Any,
        usage: Annotated[str, one_of("train", "eval", "inference")] = "train",
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        class_indexing: ClassIndexing = None,
        decode: bool | None = False,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_file, self.usage = existing_file("dataset_file", dataset_file), usage.lower()
        self.class_indexing = class_indexing
        self.read_with(decode)

    def load(self) -> list[tuple[str, list[int]]]:
        images = []
        for place, line in lines(self.dataset_file):
            with blaming(place):
                entry = json.loads(line)
                names = [note["name"] for note in entry.get("annotation", [])]
                names = [name for name in names if name in (self.class_indexing or names)]
                if names and entry.get("usage", "").lower() == self.usage:
                    images.append((entry["source"], names))
        found = sorted({name for _, names in images for name in names})
        self._classes = {name: (self.class_indexing or {}).get(name, number) for number, name in enumerate(found)}
        return [(path, [self._classes[name] for name in names]) for path, names in images]

    def fetch(self, entry: tuple[str, list[int]]) -> Row:
        return self.image(entry[0]), np.array(entry[1], np.int32).squeeze()

    def labels(self, column: str) -> list[int]:
        return [labels[0] for _, labels in self.entries]

    def get_class_indexing(self) -> dict[str, int]:
        return dict(self.class_indexing or (self._classes if self.entries else {}))

    def num_classes(self) -> int:
        return len(self._classes) if self.entries else 0


class CelebADataset(ImageFiles):
    """Faces, each with a vector of attributes that are 0 or 1."""

    column_names = ("image", "attr")

    @renamed(dataset_type="usage")
    @checked
    def __init__(
        self,
        dataset_dir: Any,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        usage: Literal["all", "train", "valid", "test"] = "all",
        sampler: Any = None,
        decode: bool | None = False,
        extensions: Sequence[str] | None = None,
        num_samples: int | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
        decrypt: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_dir, self.usage, self.extensions = folder(dataset_dir), usage, extensions
        self.read_with(decode, decrypt)

    def load(self) -> list[tuple[Path, np.ndarray]]:
        path, faces = self.dataset_dir / "list_attr_celeba.txt", []
        listing = list(lines(path))
        if not listing or not listing[0][1].strip().isdigit():
            raise BadFile(f"{path} must start with the number of images, and a line of the attributes' names")
        attribute_lines = listing[2:]
        for (place, line), is_used in zip(attribute_lines, self._in_use(len(attribute_lines))):
            with blaming(place):
                name, *attributes = line.split()
                if is_used:
                    faces.append((self.dataset_dir / name, np.array(attributes, int) == 1))
        kept = set(_with_extensions([image for image, _ in faces], self.extensions or [""]))
        return [(image, attributes) for image, attributes in faces if image in kept]

    def _in_use(self, count: int) -> list[bool]:
        """The list of parts runs line for line with the list of attributes."""
        if self.usage == "all":
            return [True] * count
        path = self.dataset_dir / "list_eval_partition.txt"
        parts = [line.split()[-1] for line in names_in(path)]
        if len(parts) < count or not set(parts) <= {"0", "1", "2"}:
            raise BadFile(f"{path} must have a line that ends in 0, 1 or 2 for each of the {count} images")
        wanted = str(["train", "valid", "test"].index(self.usage))
        return [part == wanted for part in parts]

    def fetch(self, entry: tuple[Path, np.ndarray]) -> Row:
        return self.image(entry[0]), entry[1].astype(np.uint32)
