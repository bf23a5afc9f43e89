"""A traced call as an ONNX model."""

from . import arithmetic, detection, indexing, layers  # noqa: F401  (they fill the table of converters)
from .model import model_of, write

__all__ = ["model_of", "write"]
