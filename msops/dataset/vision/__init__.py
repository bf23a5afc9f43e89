"""Image transforms. Each is written once; `opencv` does the work on an array, and `pillow` on a Pillow image."""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(
    __name__,
    *(".utils", ".base", ".conversion", ".geometry", ".warps", ".colour", ".boxes", ".mixing", ".policies"),
    *(".automatic", "..transforms.base", ".: c_transforms py_transforms utils"),
)
