"""Published data sets that pair each image with another image, a caption or a label in a side file."""

from __future__ import annotations

import io
import itertools
import json
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ...core.checks import checked
from ...formats.streams import BadFile
from ..files import blaming, existing_file, folder, inside, lines, names_in, read_json, tell, text_lines, visible, whole
from ..kinds import UnionBaseDataset, VisionBaseDataset
from ..rows import Row
from ._images import ImageFiles

__all__ = ["CityscapesDataset", "DIV2KDataset", "FlickrDataset", "Flowers102Dataset", "SBDataset", "SBUDataset"]

# The classes of Oxford's 102 Flowers (Nilsback and Zisserman, 2008), in the order of their labels.
_FLOWERS = """
pink primrose, hard-leaved pocket orchid, canterbury bells, sweet pea, english marigold, tiger lily, moon orchid, bird
of paradise, monkshood, globe thistle, snapdragon, colt's foot, king protea, spear thistle, yellow iris, globe-flower,
purple coneflower, peruvian lily, balloon flower, giant white arum lily, fire lily, pincushion flower, fritillary, red
ginger, grape hyacinth, corn poppy, prince of wales feathers, stemless gentian, artichoke, sweet william, carnation,
garden phlox, love in the mist, mexican aster, alpine sea holly, ruby-lipped cattleya, cape flower, great masterwort,
siam tulip, lenten rose, barbeton daisy, daffodil, sword lily, poinsettia, bolero deep blue, wallflower, marigold,
buttercup, oxeye daisy, common dandelion, petunia, wild pansy, primula, sunflower, pelargonium, bishop of llandaff,
gaura, geranium, orange dahlia, pink-yellow dahlia?, cautleya spicata, japanese anemone, black-eyed susan, silverbush,
californian poppy, osteospermum, spring crocus, bearded iris, windflower, tree poppy, gazania, azalea, water lily,
rose, thorn apple, morning glory, passion flower, lotus, toad lily, anthurium, frangipani, clematis, hibiscus,
columbine, desert-rose, tree mallow, magnolia, cyclamen, watercress, canna lily, hippeastrum, bee balm, ball moss,
foxglove, bougainvillea, camellia, mallow, mexican petunia, bromelia, blanket flower, trumpet creeper, blackberry lily
"""


def _pngs(directory: Path) -> list[Path]:
    return [path for path in visible(directory) if path.suffix.lower() == ".png"]


def read_matlab(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat

    content = io.BytesIO(whole(path))
    try:
        return loadmat(content)
    except Exception as error:  # noqa: BLE001  # SciPy has no one type for a damaged file
        raise BadFile(f"{path} is not a MATLAB file of version 7.2 or earlier: {error}") from None


class CityscapesDataset(ImageFiles, VisionBaseDataset):
    """Street scenes, each with a mask, or with its polygons as JSON."""

    column_names = ("image", "task")
    _endings = {
        "instance": "instanceIds.png",
        "semantic": "labelIds.png",
        "color": "color.png",
        "polygon": "polygons.json",
    }

    @checked
    def __init__(
        self,
        dataset_dir: Any,
        usage: str = "train",
        quality_mode: Literal["fine", "coarse"] = "fine",
        task: Literal["instance", "semantic", "polygon", "color"] = "instance",
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool | None = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        parts = ["train", "test" if quality_mode == "fine" else "train_extra", "val"]
        if usage not in (*parts, "all"):
            raise ValueError(f"for {quality_mode} quality, 'usage' must be 'all' or one of {parts}, but got {usage!r}")
        self.dataset_dir, self.task = folder(dataset_dir), task
        self._parts, self._quality = parts if usage == "all" else [usage], f"gt{quality_mode.title()}"
        self.read_with(decode)

    def load(self) -> list[tuple[Path, Path]]:
        pairs = []
        for part in self._parts:
            for city in filter(Path.is_dir, visible(self.dataset_dir / "leftImg8bit" / part)):
                for image in _pngs(city):
                    name = f"{image.name.partition('_leftImg8bit')[0]}_{self._quality}_{self._endings[self.task]}"
                    pairs.append((image, self.dataset_dir / self._quality / part / city.name / name))
        return pairs

    def fetch(self, entry: tuple[Path, Path]) -> Row:
        if self.task == "polygon":
            polygons = json.dumps(read_json(entry[1]), sort_keys=True, separators=(",", ":"))
            return self.image(entry[0]), np.array(polygons)
        return tuple(map(self.image, entry))


class DIV2KDataset(ImageFiles, VisionBaseDataset):
    """Each photograph at high and at low resolution."""

    column_names = ("hr_image", "lr_image")

    @checked
    def __init__(
        self,
        dataset_dir: Any,
        usage: Literal["train", "valid", "all"] = "train",
        downgrade: Literal["bicubic", "unknown", "mild", "difficult", "wild"] = "bicubic",
        scale: Literal[2, 3, 4, 8] = 2,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool | None = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        if scale not in (scales := {"bicubic": [2, 3, 4, 8], "unknown": [2, 3, 4]}.get(downgrade, [4])):
            raise ValueError(f"DIV2K has {downgrade!r} images only at the scales {scales}, but got {scale}")
        self.dataset_dir, self.usage, self.downgrade, self.scale = folder(dataset_dir), usage, downgrade, scale
        self.read_with(decode)

    def load(self) -> list[tuple[Path, Path]]:
        if self.scale == 8:
            place, mark = "x8", ""
        elif self.downgrade in ("bicubic", "unknown"):
            place, mark = f"{self.downgrade}/X{self.scale}", ""
        else:
            place, mark = self.downgrade, self.downgrade[0]
        return [
            (high, self.dataset_dir / f"DIV2K_{part}_LR_{place}" / f"{high.stem}x{self.scale}{mark}.png")
            for part in (["train", "valid"] if self.usage == "all" else [self.usage])
            for high in _pngs(self.dataset_dir / f"DIV2K_{part}_HR")
        ]

    def fetch(self, entry: tuple[Path, Path]) -> Row:
        return tuple(map(self.image, entry))


class FlickrDataset(ImageFiles, VisionBaseDataset):
    """Photographs with several captions each, from lines of `name#number<tab>caption`."""

    column_names = ("image", "annotation")

    @checked
    def __init__(
        self,
        dataset_dir: Any,
        annotation_file: Any,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool | None = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_dir, self.annotation_file = folder(dataset_dir), existing_file("annotation_file", annotation_file)
        self.read_with(decode)

    def load(self) -> list[tuple[str, list[str]]]:
        captions: dict[str, list[str]] = {}
        for place, line in lines(self.annotation_file):
            key, _, caption = line.partition("\t")
            if not caption:
                raise BadFile(f"{place} must be an image's name, a tab and a caption")
            captions.setdefault(key.rpartition("#")[0] or key, []).append(caption)
        return sorted(captions.items())

    def fetch(self, entry: tuple[str, list[str]]) -> Row:
        return self.image(inside(self.dataset_dir, entry[0])), np.array(entry[1])


class SBUDataset(ImageFiles, VisionBaseDataset):
    """Photographs with a caption each. Those that were not downloaded are left out."""

    column_names = ("image", "caption")

    @checked
    def __init__(
        self,
        dataset_dir: Any,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool | None = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_dir = folder(dataset_dir)
        self.read_with(decode)

    def load(self) -> list[tuple[Path, str]]:
        urls = list(text_lines(self.dataset_dir / "SBU_captioned_photo_dataset_urls.txt"))
        captions = list(text_lines(self.dataset_dir / "SBU_captioned_photo_dataset_captions.txt"))
        for url, caption in itertools.zip_longest(urls, captions, fillvalue=""):
            if bool(url.strip()) != bool(caption.strip()):
                raise BadFile(
                    f"the lists of addresses and of captions in {self.dataset_dir} must run line for line, "
                    f"but {(url + caption).strip()!r} has nothing beside it"
                )
        # A file is named after what follows "http://static.flickr.com" in its address, and the last letter of that.
        paths = (self.dataset_dir / "sbu_images" / url.strip()[23:].replace("/", "_") for url in urls)
        pairs = [(path, caption.rstrip("\r\n")) for path, caption in zip(paths, captions) if caption.strip()]
        missing = {path for path, _ in pairs if not path.is_file()}
        tell("photographs that were not downloaded are left out, as in MindSpore", sorted(missing))
        return [(path, caption) for path, caption in pairs if path not in missing]

    def fetch(self, entry: tuple[Path, str]) -> Row:
        return self.image(entry[0]), np.array(entry[1])


class Flowers102Dataset(ImageFiles, UnionBaseDataset):
    """Oxford's flowers, with labels from 0, and for "Segmentation" their masks."""

    _keys = {"train": ["trnid"], "test": ["tstid"], "valid": ["valid"], "all": ["trnid", "tstid", "valid"]}

    @checked
    def __init__(
        self,
        dataset_dir: Any,
        task: Literal["Classification", "Segmentation"] = "Classification",
        usage: Literal["train", "valid", "test", "all"] = "all",
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        decode: bool | None = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id)
        self.dataset_dir, self.usage = folder(dataset_dir), usage
        self._images = ["jpg/image", "segmim/segmim"] if task == "Segmentation" else ["jpg/image"]
        self.column_names = [*["image", "segmentation"][: len(self._images)], "label"]
        self.read_with(decode)

    def load(self) -> list[tuple[int, int]]:
        labels, parts = (read_matlab(self.dataset_dir / name) for name in ("imagelabels.mat", "setid.mat"))
        with blaming(self.dataset_dir):
            numbers = [number for key in self._keys[self.usage] for number in parts[key][0].tolist()]
            if min(numbers, default=1) < 1 or labels["labels"].min() < 1:
                raise ValueError("the numbers in setid.mat and imagelabels.mat must start at 1")
            return [(number, int(labels["labels"][0, number - 1]) - 1) for number in numbers]

    def fetch(self, entry: tuple[int, int]) -> Row:
        images = (self.image(self.dataset_dir / f"{prefix}_{entry[0]:05}.jpg") for prefix in self._images)
        return *images, np.array(entry[1], np.uint32)

    def num_classes(self) -> int:
        return 102

    def get_class_indexing(self) -> dict[str, int]:
        return {" ".join(name.split()): label for label, name in enumerate(_FLOWERS.split(","))}


class SBDataset(ImageFiles, UnionBaseDataset):
    """Semantic Boundaries: each image with the outlines of 20 classes, or with a mask."""

    column_names = ("image", "task")

    @checked
    def __init__(
        self,
        dataset_dir: Any,
        task: Literal["Boundaries", "Segmentation"] = "Boundaries",
        usage: Literal["train", "val", "train_noval", "all"] = "all",
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        decode: bool | None = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id)
        self.dataset_dir, self.task, self.usage = folder(dataset_dir), task, usage
        self.read_with(decode)

    def load(self) -> list[str]:
        parts = ["train", "val"] if self.usage == "all" else [self.usage]
        return [name for part in parts for name in names_in(self.dataset_dir / f"{part}.txt")]

    def fetch(self, entry: str) -> Row:
        path = self.dataset_dir / "cls" / f"{entry}.mat"
        with blaming(path):
            target = read_matlab(path)["GTcls"][0][self.task][0]
            if self.task == "Boundaries":
                target = np.stack([outline[0].toarray() for outline in target])
        return self.image(self.dataset_dir / "img" / f"{entry}.jpg"), target
