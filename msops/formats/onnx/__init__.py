"""A traced call as an ONNX model."""

from . import arithmetic, indexing, layers  # noqa: F401  (they fill the table of converters)
from .model import ExportError, model_of

__all__ = ["ExportError", "model_of"]
