"""Makes tiny arrays take the paths that large ones do."""

import sys
from contextlib import contextmanager

import pytest

from msops.core import blocks, cores, half, registry
from msops.ops.primitives import _updates, scans
from msops.ops.primitives._correlation import im2col, winograd

SMALLEST = [
    (blocks, "_SMALL_PRODUCT"),
    (blocks, "_LARGE_PRODUCT"),
    (half, "_FEWEST"),
    (im2col, "FEWEST_ROWS"),
    (_updates, "_ROWS_AT_ONCE"),
    (winograd, "PIECE"),
    (scans, "_SHARE_OF_A_STEP"),
    (scans, "_FEWEST_SEQUENCES"),
]
registry.primitives()
WITH_BLOCKS = [module for name, module in sys.modules.items() if name.startswith("msops.") and "BLOCK" in vars(module)]


@contextmanager
def in_tiny_pieces(block=4, threads=3):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cores.team, "size", threads)
        patch.setattr(scans, "_STEPS_AT_ONCE", 2)
        for module in WITH_BLOCKS:
            patch.setattr(module, "BLOCK", block)
        for module, name in SMALLEST:
            patch.setattr(module, name, 1)
        yield patch
