"""Image files with classes or attributes."""

from __future__ import annotations

import functools
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np

from ...core.checks import checked, one_of, renamed
from ...core.settings import log
from ...formats.streams import BadFile, reading
from ..files import blaming, contents, existing_file, folder, inside, is_clutter, lines, tell, visible
from ..kinds import VisionBaseDataset
from ..rows import Row
from ._images import ImageFiles
from ._labels import ClassIndexing, numbered

__all__ = ["CelebADataset", "ImageFolderDataset", "ImageFolderDatasetV2", "ManifestDataset"]

_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".ppm", ".pgm", ".pbm", ".jp2")
_IMAGE_STARTS = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8|BM(?s:.{13})\0")  # all that MindSpore took from a manifest
_NOTE = re.compile(r"(?i)[^.]*|.*\.(txt|md|json|xml|csv|ya?ml|html?|pdf|docx?|xlsx?|log|ini|db|lnk|url|py|sh|zip|tar)")


def _with_extensions(files: list[Path], extensions: Sequence[str]) -> list[Path]:
    """Case counts, as it did in MindSpore, unless that would leave no file."""
    lower_case = tuple(extension.lower() for extension in extensions)
    similar = [path for path in files if path.name.lower().endswith(lower_case)]
    exact = [path for path in similar if path.name.endswith(tuple(extensions))]
    if exact:
        tell("'extensions' leaves out files whose suffix is in another case", sorted(set(similar) - set(exact)))
    return exact or similar


def _starts_as_image(path: Path) -> bool:
    with reading(path) as file:
        return bool(_IMAGE_STARTS.match(file.read(16)))


def _is_image(path: Path) -> bool:
    return not is_clutter(path) and (path.suffix.lower() in _IMAGE_SUFFIXES or _starts_as_image(path))


def _files_below(directory: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(directory):
        folders[:] = sorted(name for name in folders if not is_clutter(Path(name)))
        found += [Path(parent, name) for name in sorted(names)]
    return found


def _is_stray(path: Path) -> bool:
    """Whether it is clutter, or a note such as a README. A file of any other kind is somebody's data."""
    return bool(is_clutter(path) or _NOTE.fullmatch(path.name)) and not (path.is_file() and _starts_as_image(path))


class ImageFolderDataset(ImageFiles, VisionBaseDataset):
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

    @functools.cached_property
    def _folders(self) -> dict[Path, int]:
        """Each class's folder, and its label."""
        folders = list(filter(Path.is_dir, contents(self.dataset_dir)))
        names = [path.name for path in folders if not is_clutter(path) or path.name in (self.class_indexing or ())]
        classes = numbered(names, self.class_indexing, self.dataset_dir)
        absent, unnamed = classes.keys() - set(names), set(names) - classes.keys()
        if absent and unnamed:
            raise BadFile(
                f"'class_indexing' names {sorted(absent, key=str)[:5]}, for which {self.dataset_dir} has no folders, "
                f"and leaves out its folders {sorted(unnamed)[:5]}"
            )
        if not self.class_indexing:
            hidden = list(filter(is_clutter, folders))
            tell("these folders get no label; MindSpore numbered them as classes, so its labels may differ", hidden)
        return {path: classes[path.name] for path in folders if path.name in classes}

    def get_class_indexing(self) -> dict[str, int]:
        return dict(self.class_indexing or {path.name: label for path, label in self._folders.items()})

    def num_classes(self) -> int:
        return len(self.get_class_indexing())

    def load(self) -> list[tuple[str, int]]:
        files, labels, nested = [], {}, []
        for directory, label in self._folders.items():
            for path in contents(directory):
                if not os.path.isdir(name := str(path)):
                    files.append(path)
                    labels[name] = label
                elif not is_clutter(path):
                    nested += _files_below(path)
        has_images = any(map(_is_image, files + nested))  # if not, what looks like notes is the data
        if deep := self._chosen(nested, has_images):
            raise BadFile(
                f"{deep[0]} is in a folder inside a class's folder; move such files up or away, "
                f"or give as 'dataset_dir' the folder that holds the classes"
            )
        if not files:
            log.warning(f"{self.dataset_dir} has no images in folders of their own, one for each class")
        elif loose := [path for path in visible(self.dataset_dir) if path.is_file() and _is_image(path)]:
            tell("images that are in no class's folder are left out, as in MindSpore", loose)
        kept = {name: labels.pop(name) for name in map(str, self._chosen(files, has_images))}
        strays = [name for name in labels if name.endswith(tuple(self.extensions or [""]))]
        tell("files that are not images are left out, though MindSpore gave them rows", sorted(strays))
        return list(kept.items())

    def _chosen(self, files: list[Path], has_images: bool) -> list[Path]:
        without_notes = has_images and not self.extensions
        files = [path for path in files if not ((without_notes or is_clutter(path)) and _is_stray(path))]
        return _with_extensions(files, self.extensions) if self.extensions else files

    def fetch(self, entry: tuple[str, int]) -> Row:
        return self.image(entry[0]), np.array(entry[1], np.int32)

    def labels(self, column: str) -> list[int]:
        return [label for _, label in self.entries]


ImageFolderDatasetV2 = ImageFolderDataset


class ManifestDataset(ImageFiles, VisionBaseDataset):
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
        self.class_indexing, self._working_dir = class_indexing, Path.cwd()
        self.read_with(decode)

    def load(self) -> list[tuple[Path, list[int]]]:
        images = self._images()
        tell("images without an annotation are left out, as in MindSpore", [path for path, own in images if not own])
        others = {path for path, own in images if own and not _starts_as_image(path)}
        strays = set(filter(_is_stray, others))
        tell("files that are not images are left out, as in MindSpore", sorted(strays))
        tell("these are kept; MindSpore left out all but JPEG, PNG, GIF and BMP", sorted(others - strays))
        images = [(path, names) for path, names in images if path not in strays]
        found = {name for _, names in images for name in names}
        classes = numbered(found, self.class_indexing, self.dataset_file)
        self._classes = {name: label for name, label in classes.items() if name in found}
        labelled = ((path, [classes[name] for name in names if name in classes]) for path, names in images)
        return [(path, labels) for path, labels in labelled if labels]

    def _images(self) -> list[tuple[Path, list[str]]]:
        """Each image of this usage, and the names of its classes."""
        images = []
        for place, line in lines(self.dataset_file):
            with blaming(place):
                entry = json.loads(line)
                if not isinstance(entry, dict) or not all(entry[key].strip() for key in ("source", "usage")):
                    raise ValueError("it must be an object with a 'source' and a 'usage'")
                if entry["usage"].strip().lower() == self.usage:
                    names = [note["name"] for note in entry["annotation"] or []]
                    if not all(name and isinstance(name, str) for name in names):
                        raise ValueError(f"the 'name' of each annotation must be text, but they are {names}")
                    images.append((inside(self._working_dir, entry["source"]), names))
        return images

    def fetch(self, entry: tuple[Path, list[int]]) -> Row:
        return self.image(entry[0]), np.array(entry[1], np.int32).squeeze()

    def labels(self, column: str) -> list[list[int]]:
        return [labels for _, labels in self.entries]

    def get_class_indexing(self) -> dict[str, int]:
        return dict(self.class_indexing or (self._classes if self.entries else {}))

    def num_classes(self) -> int:
        return len(self._classes) if self.entries else 0


class CelebADataset(ImageFiles, VisionBaseDataset):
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
        faces = _celeba_faces(self.dataset_dir / "list_attr_celeba.txt")
        if self.usage != "all":
            parts = _celeba_parts(self.dataset_dir / "list_eval_partition.txt", [name for name, _ in faces])
            faces = [face for face, part in zip(faces, parts) if part == self.usage]
        kept = set(_with_extensions([name for name, _ in faces], self.extensions or [""]))
        return [(name, attributes) for name, attributes in faces if name in kept]

    def fetch(self, entry: tuple[Path, np.ndarray]) -> Row:
        return self.image(inside(self.dataset_dir, str(entry[0]))), entry[1].astype(np.uint32).squeeze()


def _celeba_faces(path: Path) -> list[tuple[Path, np.ndarray]]:
    """The file has the number of images, a line of the attributes' names, and a line for each image."""
    listing = list(lines(path))
    if not listing or not (count := re.match(r"\s*([0-9]{1,18})(\s|$)", listing.pop(0)[1])):
        raise BadFile(f"{path} must start with the number of images, and a line of the attributes' names")
    if listing and not re.fullmatch(r"\s*\d*[^\d\s]\S*(\s+[-+]?\d+)+\s*", listing[0][1]):
        del listing[0]
    elif listing and listing[0][0].endswith("line 2"):
        tell("the second line is read as a face, though MindSpore took it for the attributes' names", [path])
    faces: list[tuple[Path, np.ndarray]] = []
    for place, line in listing:
        with blaming(place):
            name, *attributes = line.split()
            if len(attributes) != (width := len(faces[0][1]) if faces else len(attributes) or 1):
                raise ValueError(f"it has {len(attributes)} attributes, but {width} are expected")
            faces.append((Path(name), np.array(attributes, int) == 1))
    if int(count[1]) != len(faces):
        log.warning(f"{path} says that it has {count[1]} images, but lists {len(faces)}; all these are read")
    return faces


def _celeba_parts(path: Path, names: list[Path]) -> list[str]:
    """Each face's usage. It goes by name if the file has each name once, and else line for line, as in MindSpore."""
    usages = {"0": "train", "1": "valid", "2": "test"}
    listing = [line.split() for _, line in lines(path)]
    if len(listing) < len(names) or not all(words[-1] in usages for words in listing):
        raise BadFile(f"{path} must have a line that ends in 0, 1 or 2 for each of the {len(names)} images")
    in_order = [usages[words[-1]] for words in listing]
    by_name = {Path(words[0]).stem: usage for words, usage in zip(listing, in_order)}
    if len(by_name) < len(listing) or not all(name.stem in by_name for name in names):
        return in_order
    parts = [by_name[name.stem] for name in names]
    if parts != in_order[: len(parts)]:
        tell("faces are assigned by name; MindSpore went line for line, so its parts were others", [path])
    return parts
