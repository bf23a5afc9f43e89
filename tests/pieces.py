"""Makes tiny arrays take the paths that large ones do."""

import sys
from contextlib import contextmanager

import pytest

from msops.core import registry
from msops.core.primitive import Primitive
from msops.core.tensor import half
from msops.core.tuning import attaching, blocks, buffers, threads
from msops.ops.primitives.optimizers import _base as updates
from msops.ops.tuned import scans
from msops.ops.tuned.convolution import im2col, winograd

SMALLEST = [
    (blocks, "_SMALL_PRODUCT"),
    (blocks, "_LARGE_PRODUCT"),
    (buffers, "SMALLEST"),
    (half, "_FEWEST"),
    (im2col, "FEWEST_ROWS"),
    (updates, "_ROWS_AT_ONCE"),
    (winograd, "PIECE"),
    (scans, "_SHARE_OF_A_STEP"),
    (scans, "_FEWEST_SEQUENCES"),
    (scans, "_FEWEST_STEPS"),
]
PRIMITIVES = registry.primitives()
for cls in PRIMITIVES:
    attaching.tune(cls)
WITH_BLOCKS = [module for name, module in sys.modules.items() if name.startswith("msops.") and "BLOCK" in vars(module)]


@contextmanager
def in_tiny_pieces(block=4, cores=3):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threads.Team, "size", cores)
        patch.setattr(scans, "_PANEL", 2)
        for module in WITH_BLOCKS:
            patch.setattr(module, "BLOCK", block)
        for module, name in SMALLEST:
            patch.setattr(module, name, 1)
        yield patch


@contextmanager
def by_plain_formulas():
    with pytest.MonkeyPatch.context() as patch:
        for owner, formula in attaching.replaced:
            patch.setattr(owner, formula.__name__, formula)
        _forget_rules()
        yield
    _forget_rules()


def _forget_rules():
    Primitive.gradient.cache_clear()
    for cls in PRIMITIVES:
        cls._plans.clear()
