"""Images with boxes, masks or key points."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any, Literal, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ...core.checks import checked, describe, renamed
from ..files import blaming, existing_file, folder, inside, names_in, read_json, tell
from ..kinds import VisionBaseDataset
from ..rows import HIDDEN, Row
from ._images import ImageFiles
from ._labels import ClassIndexing, numbered, unsigned
from ._xml import read_xml

__all__ = ["CocoDataset", "VOCDataset"]

_FILE_NAME = f"{HIDDEN}filename"


class _Object(NamedTuple):
    name: str
    box: list[np.float32]
    difficult: float
    truncated: float


def _voc_objects(path: Path) -> list[_Object]:
    roots = [root for root in read_xml(path) if root.find("object") is not None]
    with blaming(path):
        if not roots:
            raise ValueError("its root holds no <object>; take an image without boxes off the list in ImageSets")
        if len(roots) > 1:
            raise ValueError("it holds the annotations of several images")
        return list(map(_voc_object, roots[0].findall("object")))


def _voc_object(item: Element) -> _Object:
    name = item.findtext("name", "")
    corners = [item.findtext(f"bndbox/{tag}", "").strip() for tag in ("xmin", "ymin", "xmax", "ymax")]
    if not name.strip() or not all(corners) or len(item.findall("bndbox")) > 1:
        raise ValueError(f"the object {name!r} needs a name, and one bndbox with xmin, ymin, xmax and ymax")
    left, top, right, bottom = np.array(corners, np.float32)
    if not (-math.inf < left < right < math.inf and -math.inf < top < bottom < math.inf):
        raise ValueError(f"the box of {name!r} needs xmin < xmax and ymin < ymax, but is ({', '.join(corners)})")
    return _Object(name, [left, top, right - left, bottom - top], _flag(item, "difficult"), _flag(item, "truncated"))


def _flag(item: Element, tag: str) -> float:
    """Any word, such as "Unspecified", was 0 to MindSpore."""
    try:
        return float(item.findtext(tag, ""))
    except ValueError:
        return 0


class VOCDataset(ImageFiles, VisionBaseDataset):
    """PASCAL VOC. A box is (x, y, width, height). With `class_indexing`, an image of other classes is left out."""

    @renamed(mode="usage")
    @checked
    def __init__(
        self,
        dataset_dir: Any,
        task: Literal["Segmentation", "Detection"] = "Segmentation",
        usage: str = "train",
        class_indexing: ClassIndexing = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool | None = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
        extra_metadata: bool = False,
        decrypt: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_dir, self.task, self.class_indexing = folder(dataset_dir), task, class_indexing
        if task == "Segmentation" and class_indexing is not None:
            raise ValueError("'class_indexing' goes with the task 'Detection'")
        lists = self.dataset_dir / "ImageSets" / ("Main" if task == "Detection" else "Segmentation")
        self._listing = existing_file("usage", lists / f"{usage}.txt")
        targets = ["bbox", "label", "difficult", "truncate"] if task == "Detection" else ["target"]
        self.column_names = ["image", *targets, *[_FILE_NAME] * extra_metadata]
        self.read_with(decode, decrypt)

    def load(self) -> list[tuple[str, list[np.ndarray]]]:
        names = names_in(self._listing)
        if self.task == "Segmentation":
            return [(name, []) for name in names]
        annotations = self.dataset_dir / "Annotations"
        paths = [inside(annotations, f"{name}.xml") for name in names]
        files = {path: _voc_objects(path) for path in paths}
        spaced = [path for path, own in files.items() if any(item.name != item.name.strip() for item in own)]
        tell("spaces around a class's name are dropped, which MindSpore kept, so its labels may differ", spaced)
        at_edge = [path for path, own in files.items() if any(min(item.box[:2]) <= 0 for item in own)]
        tell("boxes that start at pixel 0 or before are kept, which MindSpore refused or left out", at_edge)
        kinds = (self._kind(item) for own in files.values() for item in own)
        self._classes = numbered(kinds, self.class_indexing, annotations)
        images = ((name, self._targets(path, files[path])) for name, path in zip(names, paths))
        return [(name, targets) for name, targets in images if len(targets[0])]

    def _kind(self, item: _Object) -> str:
        return item.name if item.name in (self.class_indexing or ()) else item.name.strip()

    def _targets(self, path: Path, objects: list[_Object]) -> list[np.ndarray]:
        kept = [item for item in objects if self._kind(item) in self._classes]
        with blaming(path):
            return [
                np.array([item.box for item in kept], np.float32),
                unsigned("label", [self._classes[self._kind(item)] for item in kept]),
                unsigned("difficult", [item.difficult for item in kept]),
                unsigned("truncated", [item.truncated for item in kept]),
            ]

    def fetch(self, entry: tuple[str, list[np.ndarray]]) -> Row:
        name, targets = entry
        if self.task == "Segmentation":
            targets = [self.image(inside(self.dataset_dir / "SegmentationClass", f"{name}.png"))]
        image = self.image(inside(self.dataset_dir / "JPEGImages", f"{name}.jpg"))
        return (image, *map(np.array, targets), np.array(name))[: len(self.column_names)]

    def get_class_indexing(self) -> dict[str, int]:
        if self.task != "Detection":
            raise NotImplementedError("only the task 'Detection' has a class indexing")
        return dict(self._classes if self.entries else {})


class CocoDataset(ImageFiles, VisionBaseDataset):
    """COCO. Each target has a row for each object or polygon, padded with -1; an image with none is left out."""

    _targets = {
        "Detection": ["bbox", "category_id", "iscrowd"],
        "Stuff": ["segmentation", "iscrowd"],
        "Panoptic": ["bbox", "category_id", "iscrowd", "area"],
        "Keypoint": ["keypoints", "num_keypoints"],
        "Captioning": ["captions"],
    }

    @checked
    def __init__(
        self,
        dataset_dir: Any,
        annotation_file: Any,
        task: Literal["Detection", "Stuff", "Panoptic", "Keypoint", "Captioning"] = "Detection",
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool | None = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
        extra_metadata: bool = False,
        decrypt: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_dir, self.task = folder(dataset_dir), task
        self.annotation_file = existing_file("annotation_file", annotation_file)
        self.column_names = ["image", *self._targets[task], *[_FILE_NAME] * extra_metadata]
        self.read_with(decode, decrypt)

    def load(self) -> list[tuple[str, list[np.ndarray]]]:
        content = read_json(self.annotation_file)
        with blaming(self.annotation_file):
            if not isinstance(content, dict):
                raise ValueError("it must be an object with 'images' and 'annotations'")
            keys = {"Detection": ["id"], "Panoptic": ["id", "isthing"]}.get(self.task, [])
            categories = content["categories"] if keys else []
            self._classes = {category["name"]: [category[key] for key in keys] for category in categories}
            listed, objects = {float(category["id"]) for category in categories}, self._objects(content)
        targets = {}
        for name, own in objects.items():
            with blaming(f"{self.annotation_file}, for the image {name}"):
                if keys and (unlisted := {float(item["category_id"]) for item in own} - listed):
                    raise ValueError(f"the 'category_id' {min(unlisted):.15g} is not among the 'categories'")
                targets[name] = [_coco_target(key, own) for key in self._targets[self.task]]
        names = (image["file_name"] for image in content["images"])
        return [(name, targets[name]) for name in names if len(targets[name][0])]

    def _objects(self, content: dict[str, Any]) -> dict[str, list[Any]]:
        """Each image file's objects."""
        names: dict[Any, str] = {}
        for image in content["images"]:
            number, name = image["id"], image["file_name"]
            if not isinstance(name, str):
                raise ValueError(f"the 'file_name' of image {number} is {describe(name)}")
            if names.setdefault(number, name) != name:
                raise ValueError(f"the images {names[number]} and {name} both have the id {number}")
        objects: dict[str, list[Any]] = {name: [] for name in names.values()}
        if len(objects) < len(content["images"]):
            tell("a file that is listed twice has all its objects in both rows", [self.annotation_file])
        for note in content["annotations"]:
            if note["image_id"] not in names:
                raise ValueError(f"an annotation is for image {note['image_id']!r}, which is not listed")
            objects[names[note["image_id"]]] += note["segments_info"] if self.task == "Panoptic" else [note]
        if self.task == "Stuff" and any(map(_is_coded_but_no_crowd, content["annotations"])):
            tell("a run-length code gives its counts alone; MindSpore added its size as a row", [self.annotation_file])
        return objects

    def fetch(self, entry: tuple[str, list[np.ndarray]]) -> Row:
        name, targets = entry
        row = self.image(inside(self.dataset_dir, name)), *map(np.array, targets), np.array(name.partition(".")[0])
        return row[: len(self.column_names)]

    def get_class_indexing(self) -> dict[str, list[int]]:
        if self.task not in ("Detection", "Panoptic"):
            raise NotImplementedError("only the tasks 'Detection' and 'Panoptic' have a class indexing")
        return dict(self._classes if self.entries else {})


def _is_coded_but_no_crowd(note: dict[str, Any]) -> bool:
    return isinstance(note["segmentation"], dict) and not note.get("iscrowd")


def _coco_target(key: str, objects: list[dict[str, Any]]) -> np.ndarray:
    if key == "captions":
        if not all(isinstance(item["caption"], str) for item in objects):
            raise ValueError("a 'caption' is not text")
        return np.array([[item["caption"]] for item in objects])
    if key == "iscrowd":
        return unsigned(key, [item.get(key) or 0 for item in objects])
    if key not in ("bbox", "keypoints", "segmentation"):
        return unsigned(key, [item[key] for item in objects])
    rows = [item[key] or [] for item in objects]
    if key == "segmentation":  # polygons, or for a crowd one run-length code
        rows = [part for row in rows for part in ([row["counts"]] if isinstance(row, dict) else row)]
    for row in rows:
        if not isinstance(row, list):
            needed = "lists of numbers, or 'counts' that are not compressed" if key == "segmentation" else "numbers"
            raise ValueError(f"{key!r} must hold {needed}, but has {describe(row)}")
    width = max(map(len, rows), default=0)
    padded = np.array([row + [-1] * (width - len(row)) for row in rows], np.float32).reshape(len(rows), width)
    if not np.isfinite(padded).all():
        raise ValueError(f"{key!r} holds null, NaN or a number beyond float32")
    return padded
