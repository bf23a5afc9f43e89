import colorsys
import copy

import numpy as np
import pytest
from PIL import Image

import msops.dataset as ds
from msops.compat import vision_util
from msops.core.random import seed
from msops.core.settings import target
from msops.dataset import vision as v
from msops.dataset.transforms.base import started
from msops.dataset.vision import c_transforms as c
from msops.dataset.vision import py_transforms as py
from tests.dataset.vision.record import encoded

RGB = np.random.default_rng(0).integers(1, 256, (12, 17, 3), np.uint8)
PICTURE, ONES = Image.fromarray(RGB), np.ones((3, 20, 20), np.float32)
JPEG = encoded(PICTURE, "JPEG")
BATCH, LABELS = (
    np.ones((4, 8, 8, 3), np.float32) * np.arange(4, dtype=np.float32).reshape(4, 1, 1, 1),
    np.eye(4, dtype=int),
)


def draws(transform, *columns, count=40):
    """What one worker of a seeded map makes of the same row, again and again."""
    seed.set_data_seed(0)
    worker = started(transform, 0)
    return [worker(*columns) for _ in range(count)]


@pytest.fixture
def release():
    yield target.choose_release
    target.choose_release(None)


def test_the_kind_of_result_follows_the_module():
    assert isinstance(c.Resize(5)(PICTURE), np.ndarray)
    assert isinstance(v.Resize(5)(RGB), np.ndarray)
    assert v.Resize((5, 6))(PICTURE).size == py.Resize((5, 6))(PICTURE).size == (6, 5)
    assert copy.deepcopy(c.Resize((5, 6)))(RGB).shape == (5, 6, 3)


def test_older_releases_round_and_pad_in_their_own_way(release):
    release("1.1")
    assert c.Resize(7)(RGB).shape == (7, 10, 3)
    padded = c.Pad((1, 2), (10, 20, 30))(RGB)
    assert padded[0, 0].tolist() == [30, 20, 10]
    assert np.array_equal(padded[2:-2, 1:-1], RGB)


def test_an_old_pipeline_of_python_transforms():
    steps = py.ComposeOp([py.Decode(), py.CenterCrop(4), py.ToTensor(), py.Normalize([0.5], [0.25])])
    data = ds.NumpySlicesDataset([encoded(PICTURE, "PNG")], ["image"]).map(steps(), "image")
    [[image]] = data.create_tuple_iterator(output_numpy=True)
    np.testing.assert_allclose(image.transpose(1, 2, 0), (RGB[4:8, 6:10] / 255 - 0.5) * 4, atol=1e-6)


@pytest.mark.parametrize(
    "content, cause", [(b"", "empty"), (b"<html>Not found", "not an image"), (JPEG[:-200].tobytes(), "cut short")]
)
def test_decode_names_the_cause(content, cause):
    with pytest.raises(RuntimeError, match=cause):
        c.Decode()(content)
    with pytest.raises(ValueError, match="cannot decode"):
        py.Decode()(content)


@pytest.mark.parametrize(
    "transform", [c.RandomCrop(20, 1, True), c.RandomResizedCrop(5), c.RandomHorizontalFlip(), c.RandomResize((5, 9))]
)
def test_an_image_and_its_mask_move_alike(transform):
    pairs = draws(transform, RGB, RGB[..., 0])
    assert all(np.abs(image[..., 0].astype(int) - mask).max() <= 1 for image, mask in pairs)
    assert len({mask.tobytes() for _, mask in pairs}) > 1


def test_a_random_crop_reaches_every_corner():
    assert {int(crop[0, 0]) for crop in draws(c.RandomCrop(2), np.arange(9).reshape(3, 3))} == {0, 1, 3, 4}


def test_boxes_keep_to_their_pixels_and_their_further_columns():
    image = np.zeros((12, 17), np.uint8)
    image[2:6, 3:8] = 1
    for crop, boxes in draws(c.RandomCropWithBBox(6, 2), image, np.array([[3, 2, 5, 4, 7]], np.float32)):
        drawn = np.zeros_like(crop)
        for x, y, width, height, label in boxes.astype(int):
            drawn[y : y + height, x : x + width] = label
        assert np.array_equal(drawn, crop * 7)


@pytest.mark.parametrize("transform", [c.MixUpBatch(), c.CutMixBatch(v.ImageBatchFormat.NHWC), py.MixUp(4, 1.0)])
def test_mixed_labels_tell_what_the_images_hold(transform):
    results = draws(transform, BATCH, LABELS, count=5)
    for images, labels in results:
        np.testing.assert_allclose(images.mean((1, 2, 3)), labels @ np.arange(4), atol=1e-5)
    assert any((labels != LABELS).any() for _, labels in results)


def test_mixup_across_batches_starts_with_the_first_batch():
    mix = py.MixUp(4, 1.0, is_single=False)
    np.testing.assert_allclose(mix(BATCH, LABELS)[0], BATCH, atol=1e-6)
    images, labels = mix(BATCH[::-1], LABELS[::-1])
    np.testing.assert_allclose(images.mean((1, 2, 3)), labels @ np.arange(4), atol=1e-5)
    assert (labels > 0).sum() == 8


@pytest.mark.parametrize(
    "transform, area",
    [(v.CutOut(4, is_hwc=False), 16), (py.Cutout(4), 16), (py.RandomErasing(1, (0.25, 0.25), (1, 1)), 100)],
)
def test_erasing_blackens_a_square_of_a_copy(transform, area):
    assert max((image == 0).sum() for image in draws(transform, ONES)) == 3 * area
    assert ONES.all()


def test_perspective_takes_the_points_where_it_is_told():
    corners = [[0, 0], [8, 0], [8, 8], [0, 8]]
    shift = v.Perspective(corners, [[x + 2, y + 1] for x, y in corners], v.Inter.NEAREST)
    assert np.array_equal(np.asarray(shift(PICTURE))[1:, 2:], RGB[:-1, :-2])
    assert all(np.asarray(image)[6, 8].any() for image in draws(py.RandomPerspective(0.5, 1.0), PICTURE))


def test_normalize_pad_adds_zeros():
    padded = c.NormalizePad([10, 20, 30], [2, 4, 8], "float16")(RGB)
    assert padded.dtype == np.float16
    assert np.array_equal(padded, np.dstack([(RGB - [10, 20, 30]) / [2, 4, 8], np.zeros((12, 17))]))


def test_hsv_is_that_of_colorsys():
    colours = np.array([[[0, 0, 0], [0.5, 0.5, 0.5], [1, 0, 0.2], [0.1, 0.9, 0.9], [0.3, 0.2, 0.7]]])
    hsv = py.RgbToHsv(is_hwc=True)(colours)
    np.testing.assert_allclose(hsv[0], [colorsys.rgb_to_hsv(*colour) for colour in colours[0]])
    np.testing.assert_allclose(py.HsvToRgb(is_hwc=True)(hsv), colours, atol=1e-12)


def test_a_linear_transformation():
    result = py.LinearTransformation(np.array([[0, 1], [2, 0]]), np.array([1, 2]))(np.array([[[5, 7]]]))
    assert result.tolist() == [[[10, 4]]]


def test_policies_pick_among_their_transforms():
    double, add = c.Rescale(2, 0), c.Rescale(1, 3)
    policy = c.RandomSelectSubpolicy([[(double, 1), (add, 0)], [(add, 1)]])
    for transform, expected in [
        (policy, {2, 4}),
        (c.UniformAugment([double, add]), {1, 2, 4, 5}),
        (py.UniformAugment([double, add]), {1, 2, 4, 5, 8}),
    ]:
        assert {result.item() for result in draws(transform, np.ones((1, 1)))} == expected


@pytest.mark.parametrize(
    "transform",
    [*map(v.AutoAugment, v.AutoAugmentPolicy), v.RandAugment(), v.TrivialAugmentWide(), v.RandomLighting(1)],
)
def test_automatic_augmentations_vary_and_keep_the_type(transform):
    images = draws(transform, RGB, count=60)
    assert {(image.shape, image.dtype) for image in images} == {(RGB.shape, RGB.dtype)}
    assert len({image.tobytes() for image in images}) > 15


def test_soft_dvpp_decodes_and_resizes():
    assert np.array_equal(c.SoftDvppDecodeResizeJpeg((6, 8))(JPEG), c.Resize((6, 8))(c.Decode()(JPEG)))
    assert c.SoftDvppDecodeRandomCropResizeJpeg(6)(JPEG).shape == (6, 6, 3)


def test_the_functions_that_the_zoo_imports():
    assert np.array_equal(vision_util.rotate(PICTURE, 180, v.Inter.NEAREST, False, None, 0), RGB[::-1, ::-1])
    assert np.array_equal(vision_util.random_crop(PICTURE, (12, 17), None, False, 0, "constant"), RGB)
    assert np.array_equal(vision_util.hwc_to_chw(RGB), RGB.transpose(2, 0, 1))


@pytest.mark.parametrize(
    "error, cause, misuse",
    [
        (TypeError, "size", lambda: c.Resize((1, 2, 3))),
        (TypeError, "size", lambda: c.CenterCrop(2.5)),
        (ValueError, "size", lambda: py.Resize(0)),
        (ValueError, "scale", lambda: c.RandomResizedCrop(5, scale=(1, 0.5))),
        (ValueError, "padding", lambda: c.Pad((1, 2, 3))),
        (ValueError, "hue", lambda: c.RandomColorAdjust(hue=0.6)),
        (ValueError, "mean", lambda: py.Normalize([120], [1])),
        (ValueError, "equally long", lambda: c.Normalize([1, 2], [1])),
        (ValueError, "num_ops", lambda: c.UniformAugment([c.Invert()])),
        (TypeError, "c_transforms", lambda: c.UniformAugment([py.Invert()], 1)),
        (TypeError, "Pillow image", lambda: py.Resize(5)(RGB)),
        (TypeError, "array", lambda: c.Resize(5)([1, 2])),
        (TypeError, "ANTIALIAS", lambda: v.Resize(5, v.Inter.ANTIALIAS)(RGB)),
        (TypeError, "AREA", lambda: v.Resize(5, v.Inter.AREA)(PICTURE)),
        (RuntimeError, "is it decoded", lambda: c.Resize(5)(JPEG)),
        (RuntimeError, "cannot take int8", lambda: c.RandomColor()(RGB.astype(np.int8))),
        (RuntimeError, "larger than the image", lambda: c.RandomCrop(13)(RGB)),
        (ValueError, "larger than the image", lambda: py.FiveCrop(13)(PICTURE)),
        (RuntimeError, "3 channels", lambda: c.Normalize([1, 2], [1, 2])(RGB)),
        (RuntimeError, "leaves the image", lambda: c.ResizeWithBBox(5)(RGB, np.array([[9, 0, 9, 1]]))),
        (RuntimeError, "one-hot", lambda: c.MixUpBatch()(BATCH, np.arange(4))),
        (RuntimeError, "only JPEG", lambda: c.SoftDvppDecodeResizeJpeg(5)(encoded(PICTURE, "PNG"))),
    ],
)
def test_a_misuse_is_named(error, cause, misuse):
    with pytest.raises(error, match=cause):
        misuse()


def test_cmyk_is_the_light_that_the_inks_let_through():
    inks = encoded(Image.new("CMYK", (8, 8), (255, 0, 51, 85)), "JPEG")
    np.testing.assert_allclose(v.Decode()(inks)[0, 0], [0, 170, 136], atol=2)


@pytest.mark.parametrize("image", [RGB, PICTURE], ids=["array", "picture"])
def test_adjustments_by_0(image):
    grey = RGB @ [0.299, 0.587, 0.114]
    assert not np.array(v.AdjustBrightness(0)(image)).any()
    np.testing.assert_allclose(np.array(v.AdjustContrast(0)(image)), grey.mean(), atol=1)
    np.testing.assert_allclose(np.array(v.AdjustSaturation(0)(image)), np.dstack([grey] * 3), atol=1)
