"""Calls whose results are certain, in plain MindSpore. Run under a real release, this records them in recorded.npz."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

RECORDED = Path(__file__).with_name("recorded.npz")

# `c`, `py` and `v` are c_transforms, py_transforms and 1.8's vision.
CALLS = """
c.Decode()(jpeg)
c.Decode()(grey_jpeg)
c.Decode()(cmyk_jpeg)
c.Decode()(rgba_png)
c.Decode()(palette_png)
c.Resize(7)(rgb)
c.Resize((20, 9), Inter.NEAREST)(rgb)
c.Resize((20, 9), Inter.CUBIC)(rgb)
c.Resize((5, 6), Inter.AREA)(rgb)
c.Resize((9, 20), Inter.PILCUBIC)(rgb)
c.Resize(5)(rgb[..., :1])
c.Resize(5)(planes[0])
c.CenterCrop((5, 8))(rgb)
c.CenterCrop((15, 8))(rgb)
c.Crop((1, 2), (3, 4))(rgb)
c.Pad((1, 2), (10, 20, 30))(rgb)
c.Pad((1, 2, 3, 0), padding_mode=Border.REFLECT)(rgb)
c.Pad(2, padding_mode=Border.SYMMETRIC)(rgb)
c.RandomCrop((14, 19), 1, fill_value=(10, 20, 30))(rgb)
c.RandomResizedCrop(6, (9, 9), (0.5, 0.5))(rgb)
c.RandomCropDecodeResize(6, (9, 9), (2, 2))(jpeg)
c.RandomHorizontalFlip(1)(rgb)
c.VerticalFlip()(rgb)
c.SlicePatches(2, 2, fill_value=9)(rgb)
c.Rotate(33, fill_value=(10, 20, 30))(rgb)
c.Rotate(33, Inter.LINEAR, True)(rgb)
c.Rotate(-70, Inter.CUBIC, center=(3, 4))(rgb)
c.RandomRotation((90, 90), expand=True)(rgb)
c.RandomAffine((20, 20), (0.1, 0.1, 0.2, 0.2), (1.2, 1.2), (9, 9, 5, 5), Inter.LINEAR, (10, 20, 30))(rgb)
c.Rescale(1 / 255, -0.5)(rgb)
c.Normalize((120, 110, 100), (60, 50, 40))(rgb)
c.Normalize((0.5,), (0.2,))(planes[0])
c.HWC2CHW()(rgb)
c.RandomColorAdjust(brightness=(1.3, 1.3))(rgb)
c.RandomColorAdjust(contrast=(0.6, 0.6))(rgb)
c.RandomColorAdjust(saturation=(1.7, 1.7))(rgb)
c.RandomColorAdjust(hue=(-0.2, -0.2))(rgb)
c.RandomColorAdjust(hue=(0.1, 0.1))(np.tile(rgb, (1, 4, 1)))
c.RandomColor((0.4, 0.4))(rgb)
c.RandomSharpness((1.8, 1.8))(rgb)
c.RandomPosterize(3)(rgb)
c.RandomSolarize((100, 100))(rgb)
c.AutoContrast(10.0, [50])(rgb)
c.Equalize()(rgb)
c.Invert()(rgb)
c.RandomInvert(1)(rgb)
c.RandomAdjustSharpness(0.3, 1)(rgb)
c.RandomAutoContrast(prob=1)(rgb)
c.AdjustGamma(2.0, 1.2)(rgb)
c.GaussianBlur((3, 5))(rgb)
c.GaussianBlur(5, (0.7, 2))(rgb)
c.ConvertColor(c.ConvertMode.COLOR_RGB2GRAY)(rgb)
c.RgbToBgr()(rgb)
c.ResizeWithBBox((6, 30))(rgb, boxes)
c.RandomHorizontalFlipWithBBox(1)(rgb, boxes)
c.RandomVerticalFlipWithBBox(1)(rgb, boxes)
c.RandomCropWithBBox((15, 20), (1, 2, 2, 1))(rgb, boxes)
c.RandomResizedCropWithBBox(6, (9, 9), (0.5, 0.5))(rgb, boxes)
c.BoundingBoxAugment(c.Invert(), 1)(rgb, boxes)
py.Decode()(cmyk_jpeg)
py.Resize(7)(picture)
py.CenterCrop((15, 8))(picture)
py.Pad((1, 2), 99)(picture)
py.Pad(2, (10, 20, 30))(picture)
py.Pad(2, padding_mode=Border.EDGE)(picture)
py.RandomResizedCrop(6, (9, 9), (0.5, 0.5))(picture)
py.TenCrop((3, 4))(picture)
py.RandomRotation((33, 33), Inter.LINEAR, True, fill_value=99)(picture)
py.RandomAffine((20, 20), None, (1.2, 1.2), (9, 9, 5, 5), Inter.LINEAR, (10, 20, 30))(picture)
py.RandomAffine((20, 20), fill_value=99)(picture)
py.RandomColorAdjust()(picture)
py.RandomSharpness((1.8, 1.8))(picture)
py.AdjustGamma(2.0, 1.2)(picture)
py.AutoContrast(10.0, [50])(picture)
py.Equalize()(picture)
py.Grayscale(3)(picture)
py.ToTensor()(picture)
py.NormalizePad((0.5, 0.4, 0.3), (0.2, 0.3, 0.4), "float16")(planes)
py.RgbToHsv()(planes)
py.HsvToRgb()(planes)
v.AdjustHue(-0.2)(picture)
v.AdjustContrast(1.5)(picture)
v.Pad(2, 99)(picture)
v.Normalize((0.5, 0.4, 0.3), (0.2, 0.3, 0.4), is_hwc=False)(planes)
v.Affine(20, (0.1, -0.2), 0.8, (9, 5))(rgb)
v.Perspective([[0, 0], [16, 0], [16, 11], [0, 11]], [[2, 1], [15, 0], [13, 10], [0, 9]], Inter.NEAREST)(rgb)
v.PadToSize((15, 20), fill_value=(10, 20, 30))(rgb)
v.ResizedCrop(1, 2, 8, 9, 5)(rgb)
v.Erase(2, 3, 11, 4, (10, 20, 30))(rgb)
v.Solarize((0, 150))(np.minimum(rgb, 200) - 30)
v.Posterize(2)(rgb)
""".strip().splitlines()


def encoded(picture, kind):
    file = io.BytesIO()
    picture.save(file, kind)
    return np.frombuffer(file.getvalue(), np.uint8)


def files_and_pixels():
    rgb = np.random.RandomState(0).randint(30, 220, (12, 17, 3)).astype(np.uint8)
    picture = Image.fromarray(rgb)
    return {
        "rgb": rgb,
        "jpeg": encoded(picture, "JPEG"),
        "grey_jpeg": encoded(picture.convert("L"), "JPEG"),
        "cmyk_jpeg": encoded(
            Image.frombytes("CMYK", picture.size, np.dstack([rgb, rgb[::-1, :, 0]]).tobytes()), "JPEG"
        ),
        "rgba_png": encoded(Image.fromarray(np.dstack([rgb, rgb[..., 0]])), "PNG"),
        "palette_png": encoded(picture.quantize(8), "PNG"),
    }


def results(call, vision, inputs):
    names = {name: array.copy() for name, array in inputs.items()}
    names.update(c=vision.c_transforms, py=vision.py_transforms, v=vision, Inter=vision.Inter, Border=vision.Border)
    names["picture"] = Image.fromarray(inputs["rgb"])
    names["planes"] = (inputs["rgb"][:4, :5].transpose(2, 0, 1) / 255).astype(np.float32, order="C")
    names["boxes"] = np.array([[1, 2, 6, 5], [13, 1, 3, 9]], np.float32)
    result = eval(call, dict(names, np=np))
    return [np.asarray(one) for one in (result if isinstance(result, tuple) else [result])]


if __name__ == "__main__":
    from mindspore.dataset import vision

    inputs = files_and_pixels()
    outputs = {
        f"{call} {n}".replace("/", "÷"): one for call in CALLS for n, one in enumerate(results(call, vision, inputs))
    }
    np.savez_compressed(RECORDED, **inputs, **outputs)
