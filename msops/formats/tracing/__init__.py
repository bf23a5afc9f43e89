"""One call of a network, as a graph of a file format's operators. ONNX and MindIR share all of this."""

from . import detection, formulas, indexing, layers  # noqa: F401  (they fill the table of formulas)
from .graph import ExportError, Graph, Node, Unsupported
from .sizes import traced

__all__ = ["ExportError", "Graph", "Node", "Unsupported", "traced"]
