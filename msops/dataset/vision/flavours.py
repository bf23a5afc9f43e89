"""The transforms that both `c_transforms` and `py_transforms` offer, each for its own kind of image."""

from . import colour, geometry, warps

IN_BOTH_MODULES: list[type] = [
    *(geometry.CenterCrop, geometry.Pad, geometry.RandomCrop, geometry.RandomResizedCrop, geometry.Resize),
    *(geometry.RandomHorizontalFlip, geometry.RandomVerticalFlip, warps.RandomAffine, warps.RandomRotation),
    *(colour.AdjustGamma, colour.AutoContrast, colour.Equalize, colour.Invert, colour.RandomColor),
    *(colour.RandomColorAdjust, colour.RandomLighting, colour.RandomSharpness),
]


def restricted(to: type, module: str) -> dict[str, type]:
    """A subclass of each for `module`, in which the base `to` decides what images it takes."""
    return {
        kind.__name__: type(kind.__name__, (to, kind), {"__module__": module, "__doc__": kind.__doc__})
        for kind in IN_BOTH_MODULES
    }
