"""Images with boxes, masks or key points."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal
from xml.etree import ElementTree

import numpy as np

from ...core.checks import checked, renamed
from ...formats.streams import reading
from ..files import blaming, existing_file, folder, names_in, read_json
from ..rows import HIDDEN, Row
from ._images import ImageFiles
from .classified import ClassIndexing

__all__ = ["CocoDataset", "VOCDataset"]

_FILE_NAME = f"{HIDDEN}filename"


def _column(numbers: Any) -> np.ndarray:
    return np.array(numbers).astype(np.uint32).reshape(-1, 1)


class VOCDataset(ImageFiles):
    """PASCAL VOC. A box is (x, y, width, height); an image with no valid box is left out."""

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

    def load(self) -> list[tuple[str, Any]]:
        if self.task == "Segmentation":
            return [(name, None) for name in names_in(self._listing)]
        annotations = self.dataset_dir / "Annotations"
        images = [(name, list(self._objects(annotations / f"{name}.xml"))) for name in names_in(self._listing)]
        found = sorted({kind for _, objects in images for _, kind, _, _ in objects})
        self._classes = self.class_indexing or dict(zip(found, range(len(found))))
        return [(name, objects) for name, objects in images if objects]

    def _objects(self, path: Path) -> Iterator[tuple[list[float], str, float, float]]:
        with reading(path) as file, blaming(path):
            for item in ElementTree.parse(file).findall("object"):
                kind = (item.findtext("name") or "").strip()
                corners = [item.findtext(f"bndbox/{tag}", "") for tag in ("xmin", "ymin", "xmax", "ymax")]
                if not all(corners):
                    raise ValueError(f"the object {kind!r} needs a bndbox with xmin, ymin, xmax and ymax")
                left, top, right, bottom = map(float, corners)
                if kind and kind in (self.class_indexing or [kind]) and 0 < left < right and 0 < top < bottom:
                    difficult, truncated = (float(item.findtext(tag) or 0) for tag in ("difficult", "truncated"))
                    yield [left, top, right - left, bottom - top], kind, difficult, truncated

    def fetch(self, entry: tuple[str, Any]) -> Row:
        name, objects = entry
        if self.task == "Segmentation":
            targets = [self.image(self.dataset_dir / "SegmentationClass" / f"{name}.png")]
        else:
            boxes, kinds, difficult, truncated = zip(*objects)
            labels = [self._classes[kind] for kind in kinds]
            targets = [np.array(boxes, np.float32), *map(_column, (labels, difficult, truncated))]
        row = self.image(self.dataset_dir / "JPEGImages" / f"{name}.jpg"), *targets, np.array(name)
        return row[: len(self.column_names)]

    def get_class_indexing(self) -> dict[str, int]:
        if self.task != "Detection":
            raise NotImplementedError("only the task 'Detection' has a class indexing")
        return dict(self._classes if self.entries else {})


class CocoDataset(ImageFiles):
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
            objects: dict[int, list[Any]] = {image["id"]: [] for image in content["images"]}
            for note in content["annotations"]:
                if note["image_id"] not in objects:
                    raise ValueError(f"an annotation is for image {note['image_id']}, which is not listed")
                objects[note["image_id"]] += note["segments_info"] if self.task == "Panoptic" else [note]
            keys = {"Detection": ["id"], "Panoptic": ["id", "isthing"]}.get(self.task, [])
            categories = content["categories"] if keys else []
            self._classes = {category["name"]: [category[key] for key in keys] for category in categories}
            images = [(image["file_name"], objects[image["id"]]) for image in content["images"]]
            return [(name, [_target(key, own) for key in self._targets[self.task]]) for name, own in images if own]

    def fetch(self, entry: tuple[str, list[np.ndarray]]) -> Row:
        name, targets = entry
        row = self.image(self.dataset_dir / name), *map(np.array, targets), np.array(name.partition(".")[0])
        return row[: len(self.column_names)]

    def get_class_indexing(self) -> dict[str, list[int]]:
        if self.task not in ("Detection", "Panoptic"):
            raise NotImplementedError("only the tasks 'Detection' and 'Panoptic' have a class indexing")
        return dict(self._classes if self.entries else {})


def _target(key: str, objects: list[dict[str, Any]]) -> np.ndarray:
    if key == "captions":
        return np.array([[item["caption"]] for item in objects])
    values = [item[key] for item in objects]
    if key not in ("bbox", "keypoints", "segmentation"):
        return _column(values)
    if key == "segmentation":  # polygons, or for a crowd one run-length code
        values = [part for value in values for part in ([value["counts"]] if isinstance(value, dict) else value)]
    width = max(map(len, values), default=0)
    return np.array([value + [-1] * (width - len(value)) for value in values], np.float32)
