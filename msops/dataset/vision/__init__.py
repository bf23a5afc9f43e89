"""Image transforms. Each is written once; `opencv` does the work on an array, and `pillow` on a Pillow image."""

from ...core import namespaces
from . import automatic, base, boxes, colour, conversion, geometry, mixing, policies, utils, warps

_FAMILIES = utils, base, conversion, geometry, warps, colour, boxes, mixing, policies, automatic

__getattr__, __dir__ = namespaces.gather(
    __name__,
    *(module.__name__ for module in _FAMILIES),
    "..transforms.base",
    modules=("c_transforms", "py_transforms", "utils"),
)
