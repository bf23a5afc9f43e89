"""The networks, by field. The real releases import these files too, so they stay Python 3.7.

The docstring of a case without a recording says why no real release runs it on a CPU.
"""

from . import classification, detection, generation, language, ocr, recommendation, science, segmentation  # noqa: F401
from .common import CASES

__all__ = ["CASES"]
