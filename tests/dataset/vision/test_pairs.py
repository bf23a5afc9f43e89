"""The ways in which scripts keep an image with its mask, each of which worked in 1.10.0."""

import random

import numpy as np
import pytest
from PIL import Image

import msops.dataset as ds
from msops.dataset.transforms.py_transforms import Compose
from msops.dataset.vision import c_transforms as c
from msops.dataset.vision import py_transforms as py
from tests.dataset.rows import column, table
from tests.dataset.vision.record import encoded

RAMPS = np.dstack([*np.mgrid[:16, :30] * 8, np.zeros((16, 30))]).astype(np.uint8)  # no two windows are alike


def twins(*columns):
    ds.config.set_seed(6)
    columns = columns or (RAMPS, RAMPS)
    return ds.GeneratorDataset([columns] * 6, ["image", "mask", "boxes"][: len(columns)], shuffle=False)


def mapped(data, operations, *names):
    return data.map(operations, list(names), num_parallel_workers=1)


def assert_paired(rows, levels=0):
    for image, mask, *_ in rows:
        np.testing.assert_allclose(np.array(image, int), np.array(mask, int), rtol=0, atol=levels)
    assert len({np.array(mask).tobytes() for _, mask, *_ in rows}) > 1


def reseeding(seed_with, transform, wrap=np.asarray):
    def both(*columns):
        number = int(np.random.randint(1, 1000))
        return tuple(seed_with(number) or np.array(transform(wrap(each))) for each in columns)

    return both


@pytest.mark.parametrize(
    "transform", [py.RandomCrop(5), py.RandomHorizontalFlip(), py.RandomResizedCrop(5), py.RandomRotation(50)]
)
def test_pythons_seed_before_each_call(transform):
    both = reseeding(random.seed, transform, Image.fromarray)
    assert_paired([both(RAMPS, RAMPS) for _ in range(9)])


@pytest.mark.parametrize(
    "both",
    [reseeding(random.seed, py.RandomCrop(5), Image.fromarray), reseeding(ds.config.set_seed, c.RandomCrop(5))],
    ids=["Python's", "the data's"],
)
def test_a_seed_before_each_call_inside_a_map(both):
    assert_paired(table(mapped(twins(), both, "image", "mask")))


def test_steps_in_one_map_and_the_same_steps_in_several():
    data = mapped(twins(), [c.RandomCrop((12, 20)), c.RandomCrop(5)], "image")
    assert_paired(table(mapped(mapped(data, c.RandomCrop((12, 20)), "mask"), c.RandomCrop(5), "mask")))


def test_one_map_before_a_repeat_and_one_after_it():
    assert_paired(table(mapped(mapped(twins(), c.RandomCrop(5), "mask").repeat(3), c.RandomCrop(5), "image")))


def test_a_flip_with_boxes_and_one_without():
    data = twins(RAMPS, RAMPS, np.float32([[1, 2, 3, 4]]))
    data = mapped(data, c.RandomHorizontalFlipWithBBox(), "image", "boxes").project(["image", "mask"])
    assert_paired(table(mapped(data, c.RandomHorizontalFlip(), "mask").repeat(2)))


def test_a_crop_that_decodes_and_one_that_does_not():
    jpeg = encoded(Image.fromarray(RAMPS), "JPEG")
    data = mapped(twins(jpeg, c.Decode()(jpeg)), c.RandomCropDecodeResize(6), "image")
    assert_paired(table(mapped(data, c.RandomResizedCrop(6), "mask")), levels=4)  # a pixel further on is 8 away


def test_python_transforms_draw_anew_for_each_iterator():
    data = mapped(twins(), Compose([py.ToPIL(), py.RandomCrop(2), np.array]), "image")
    assert len({str(column(data)) for _ in range(4)}) == 4
