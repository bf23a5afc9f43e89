"""Declares a case, and makes inputs that are the same under every Python and NumPy."""

import sys
import zlib
from typing import Callable, NamedTuple
from unittest.mock import Mock

import numpy as np


class Case(NamedTuple):
    build: Callable
    tag: str
    folder: str
    device: str
    gradients: bool
    half: bool


CASES = {}


def case(tag, folder, device="CPU", gradients=True, half=False):
    """Register a function that returns `(cell, inputs)` for the network in model_zoo/`folder` at `tag`.

    `half` says that it computes in float16, so that its float32 outputs are no more exact than that.
    """

    def register(build):
        CASES[build.__name__] = Case(build, tag, folder, device, gradients, half)
        return build

    return register


def rng(*key):
    return np.random.RandomState(zlib.crc32(repr(key).encode()))


def floats(*shape, key=0, dtype=np.float32):
    return rng("floats", shape, key).standard_normal(shape).astype(dtype)


def ints(high, *shape, key=0, dtype=np.int32):
    return rng("ints", shape, key).randint(0, high, shape).astype(dtype)


def stand_in_for(*modules):
    """For packages that a project imports but its network never calls."""
    sys.modules.update({name: Mock() for name in modules})
