"""Published collections that have a file for each image."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ...formats.streams import BadFile
from ..files import as_on_linux, blaming, inside, lines, tell
from ..kinds import UnionBaseDataset, VisionBaseDataset
from ..rows import Row, listed
from ._labels import numbered
from ._published import DECODED, SAMPLED, Listed, ThreeParts, chosen, files_in, folders_in, whole_numbers
from .paired import read_matlab

__all__ = [
    *("Caltech101Dataset", "Caltech256Dataset", "KITTIDataset", "LFWDataset"),
    *("LSUNDataset", "OmniglotDataset", "Places365Dataset", "WIDERFaceDataset"),
]

_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp")
_SCENES = "bedroom bridge church_outdoor classroom conference_room dining_room kitchen living_room restaurant tower"


class _Photographs(Listed, then=DECODED):
    """An entry is the values of a row, with a path for each image."""

    column_names = ("image", "label")

    def fetch(self, entry: tuple[Any, ...]) -> Row:
        return tuple(self.image(value) if isinstance(value, Path) else np.array(value) for value in entry)

    def labels(self, column: str) -> Sequence[Any]:
        if not all(isinstance(entry[-1], np.integer) for entry in self.entries):
            return super().labels(column)
        return [int(entry[-1]) for entry in self.entries]


class _ByFolder(_Photographs):
    """A subclass defines `class_folders`, whose order gives the labels."""

    label_type = np.int32

    def class_folders(self) -> list[Path]:
        raise NotImplementedError

    def load(self) -> list[tuple[Any, ...]]:
        folders = enumerate(self.class_folders())
        return [(path, self.label_type(label)) for label, one in folders for path in files_in(one, *_SUFFIXES)]

    def num_classes(self) -> int:
        return len(self.class_folders())


class Caltech256Dataset(_ByFolder, VisionBaseDataset):
    """Objects of 257 kinds."""

    def class_folders(self) -> list[Path]:
        return folders_in(self.dataset_dir)


class Caltech101Dataset(_ByFolder, UnionBaseDataset, then=DECODED.removesuffix(" cache")):
    """Objects of 101 kinds, each with its class, its outline, or both."""

    target_type: Literal["category", "annotation", "all"] = "category"
    label_type = np.int64  # type: ignore[assignment]
    _outline_folders = {
        "Faces": "Faces_2",
        "Faces_easy": "Faces_3",
        "Motorbikes": "Motorbikes_16",
        "airplanes": "Airplanes_Side_2",
    }

    def get_col_names(self) -> list[str]:
        return ["image", *chosen(self.target_type, category="category", annotation="annotation")]

    def class_folders(self) -> list[Path]:
        return [path for path in folders_in(self.find("101_ObjectCategories")) if path.name != "BACKGROUND_Google"]

    def get_class_indexing(self) -> dict[str, int]:
        return {path.name: label for label, path in enumerate(self.class_folders())}

    def fetch(self, entry: tuple[Any, ...]) -> Row:
        row, path = super().fetch(entry), entry[0]
        if self.target_type == "category":
            return row
        kind = self._outline_folders.get(path.parent.name, path.parent.name)
        with blaming(outline := self.find(f"Annotations/{kind}/{path.stem.replace('image', 'annotation')}.mat")):
            return *row[: 2 if self.target_type == "all" else 1], read_matlab(outline)["obj_contour"]


class OmniglotDataset(_ByFolder):
    """Handwritten characters of many alphabets: those for training, or without `background` the others."""

    background: bool = True

    def class_folders(self) -> list[Path]:
        alphabets = folders_in(self.find("images_background" if self.background else "images_evaluation"))
        return sorted((character for alphabet in alphabets for character in folders_in(alphabet)), key=as_on_linux)


class LSUNDataset(_ByFolder, VisionBaseDataset):
    """Scenes, unpacked into folders such as bedroom_train. Each folder that is read has a label of its own."""

    usage: ThreeParts = "all"
    classes: str | Sequence[str] = ()
    label_type = np.uint32  # type: ignore[assignment]

    def _scenes(self) -> dict[Path, str]:
        if unknown := set(listed(self.classes)) - set(_SCENES.split()):
            raise ValueError(f"'classes' must be among {_SCENES.split()}, but has {sorted(unknown)}")
        if self.usage == "test":
            return {self.find("test"): "test"}
        endings = chosen(self.usage, train="_train", valid="_val")
        candidates = itertools.product(folders_in(self.dataset_dir), listed(self.classes) or _SCENES.split(), endings)
        return {path: scene for path, scene, ending in candidates if scene + ending in path.name}

    def class_folders(self) -> list[Path]:
        return list(self._scenes())

    def num_classes(self) -> int:
        return len(set(self._scenes().values()))


class Places365Dataset(_Photographs, VisionBaseDataset, then=SAMPLED):
    """Scenes of 365 kinds; if `small`, at 256 × 256."""

    usage: Literal["train-standard", "train-challenge", "val"] = "train-standard"
    small: bool = True
    decode: bool = False

    def load(self) -> list[tuple[Any, ...]]:
        size, entries = "256" if self.small else "large", []
        root = self.find(f"val_{size}" if self.usage == "val" else self.usage.replace("train-", f"data_{size}_"))
        for place, line in lines(self.find(f"places365_{self.usage.replace('-', '_')}.txt")):
            with blaming(place):
                name, label = _cells(line, "path label")
                entries.append((inside(root, name.lstrip("/")), whole_numbers(label, np.uint32)[()]))
        return entries


def _cells(line: str, names: str) -> list[str]:
    if len(cells := line.split()) != len(names.split()):
        raise ValueError(f"it has {len(cells)} words, but needs these: {names}")
    return cells


class LFWDataset(_Photographs, VisionBaseDataset):
    """Faces: each with the person's number, or in pairs with whether both show one person."""

    task: Literal["people", "pairs"] = "people"
    usage: Literal["10fold", "train", "test", "all"] = "all"
    image_set: Literal["original", "funneled", "deepfunneled"] = "funneled"

    def get_col_names(self) -> list[str]:
        return ["image", "label"] if self.task == "people" else ["image1", "image2", "label"]

    def load(self) -> list[tuple[Any, ...]]:
        folders = {"original": "lfw", "funneled": "lfw_funneled", "deepfunneled": "lfw-deepfunneled"}
        root = self.find(folders[self.image_set])
        entries: list[tuple[Any, ...]] = []
        people = {line.split()[0]: label for label, (_, line) in enumerate(lines(self.find("lfw-names.txt")))}

        def face(name: str, number: Any) -> Path:
            return inside(root, f"{name}/{name}_{int(number):04}.jpg")

        for part in [""] if self.usage == "10fold" else chosen(self.usage, train="DevTrain", test="DevTest"):
            for place, line in lines(self.find(f"{self.task}{part}.txt")):
                with blaming(place):
                    match self.task, line.split():
                        case _, counts if all(map(str.isdecimal, counts)):
                            pass  # the numbers of folds and of lines, which the lines themselves tell
                        case "people", [name, count]:
                            label = np.uint32(people[name])
                            entries += [(face(name, number + 1), label) for number in range(min(int(count), 10**4))]
                        case "pairs", [name, first, second]:
                            entries.append((face(name, first), face(name, second), np.uint32(1)))
                        case "pairs", [name, first, other, second]:
                            entries.append((face(name, first), face(other, second), np.uint32(0)))
                        case _:
                            raise ValueError(f"it is no line of a list of {self.task}")
        return entries


class KITTIDataset(_Photographs):
    """Streets, with each object's class and its boxes in two and three dimensions. Labels follow the sorted names."""

    usage: Literal["train", "test"] = "train"
    _words = "label truncated occluded alpha left top right bottom height width length x y z rotation_y"

    def get_col_names(self) -> list[str]:
        names = ["image", "label", "truncated", "occluded", "alpha", "bbox", "dimensions", "location", "rotation_y"]
        return names if self.usage == "train" else names[:1]

    def load(self) -> list[tuple[Any, ...]]:
        images = files_in(self.find(f"data_object_image_2/{self.usage}ing/image_2"), ".png")
        if self.usage == "test":
            return list(zip(images))
        scenes = {path: list(self._objects(path.stem)) for path in images}
        tell("images without objects give no row, as in MindSpore", [path for path in images if not scenes[path]])
        classes = numbered((name for objects in scenes.values() for name, _ in objects), None, self.dataset_dir)
        entries = []
        for path in filter(scenes.get, images):
            labels = np.array([[classes[name]] for name, _ in scenes[path]], np.uint32)
            truncated, occluded, *rest = np.hsplit(np.array([row for _, row in scenes[path]]), [1, 2, 3, 7, 10, 13])
            # Every DontCare region has the occlusion -1, which MindSpore gave as 2³² - 1.
            entries.append((path, labels, truncated, occluded.astype(np.int32).astype(np.uint32), *rest))
        return entries

    def _objects(self, stem: str) -> Iterator[tuple[str, np.ndarray]]:
        for place, line in lines(self.find(f"data_object_label_2/training/label_2/{stem}.txt")):
            with blaming(place):
                name, *numbers = _cells(line, self._words)
                whole_numbers(numbers[1], np.int32)
                yield name, np.array(numbers, np.float32)


class WIDERFaceDataset(_Photographs, VisionBaseDataset):
    """Crowds, with a box and six flags for each face. "all" is the training and validation sets."""

    usage: ThreeParts = "all"

    def get_col_names(self) -> list[str]:
        names = ["image", "bbox", "blur", "expression", "illumination", "occlusion", "pose", "invalid"]
        return names[:1] if self.usage == "test" else names

    def load(self) -> list[tuple[Any, ...]]:
        entries: list[tuple[Any, ...]] = []
        for part in ["test"] if self.usage == "test" else chosen(self.usage, train="train", valid="val"):
            root = self.find(f"WIDER_{part}/images")
            images = [path for event in folders_in(root) for path in files_in(event, ".jpg")]
            if part == "test":
                return list(zip(images))
            table = self.find(f"wider_face_split/wider_face_{part}_bbx_gt.txt")
            faces = {inside(root, name): found for name, found in self._faces(table)}
            for path in images:
                if path not in faces:
                    raise BadFile(f"{table} does not list {path}")
                entries.append((path, faces[path][:, :4], *faces[path][:, 4:].T))
        return entries

    def _faces(self, table: Path) -> Iterable[tuple[str, np.ndarray]]:
        """An image without faces has the count 0, and then a line of zeros, which MindSpore gave as a face."""
        rows = lines(table)
        for place, name in rows:
            with blaming(f"{place} or soon after"):
                count = max(int(next(rows, (None, "no count"))[1]), 1)
                faces = [_cells(line, "x y width height 1 2 3 4 5 6") for _, line in itertools.islice(rows, count)]
                if len(faces) < count:
                    raise ValueError(f"it ends after {len(faces)} of {count} faces")
                yield name.strip(), whole_numbers(faces, np.int32)
