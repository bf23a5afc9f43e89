"""The transforms that both `c_transforms` and `py_transforms` offer, each for its own kind of image."""

from . import automatic, boxes, colour, geometry, mixing, policies, warps

IN_BOTH_MODULES: list[type] = [
    *(geometry.CenterCrop, geometry.Pad, geometry.RandomCrop, geometry.RandomResizedCrop, geometry.Resize),
    *(geometry.RandomHorizontalFlip, geometry.RandomVerticalFlip, warps.RandomAffine, warps.RandomRotation),
    *(colour.AdjustGamma, colour.AutoContrast, colour.Equalize, colour.Invert, colour.RandomColor),
    *(colour.RandomColorAdjust, colour.RandomLighting, colour.RandomSharpness),
]

#: The other random ones of `c_transforms`. Like those above, they started from the seed again at each direct call.
RANDOM_IN_C: list[type] = [
    *(geometry.RandomResize, geometry.RandomCropDecodeResize, mixing.CutOut, mixing.CutMixBatch, mixing.MixUpBatch),
    *(colour.RandomAdjustSharpness, colour.RandomAutoContrast, colour.RandomEqualize, colour.RandomInvert),
    *(colour.RandomPosterize, colour.RandomSolarize, automatic.AutoAugment, policies.RandomSelectSubpolicy),
    *(boxes.BoundingBoxAugment, boxes.RandomCropWithBBox, boxes.RandomResizeWithBBox, boxes.RandomResizedCropWithBBox),
    *(boxes.RandomHorizontalFlipWithBBox, boxes.RandomVerticalFlipWithBBox),
]


def restricted(to: type, module: str, kinds: list[type] = IN_BOTH_MODULES) -> dict[str, type]:
    """A subclass of each for `module`, in which the base `to` decides what images it takes."""
    return {
        kind.__name__: type(kind.__name__, (to, kind), {"__module__": module, "__doc__": kind.__doc__})
        for kind in kinds
    }
