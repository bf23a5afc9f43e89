"""Image transforms. Each is written once; `opencv` does the work on an array, and `pillow` on a Pillow image."""

from ...core import namespaces
from . import base, boxes, colour, conversion, geometry, mixing, policies, utils, warps

__getattr__, __dir__ = namespaces.gather(
    __name__,
    *(module.__name__ for module in (utils, base, conversion, geometry, warps, colour, boxes, mixing, policies)),
    "..transforms.base",
    modules=("c_transforms", "py_transforms", "utils"),
)
