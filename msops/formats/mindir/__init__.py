"""MindIR: a protocol buffer that holds a graph of primitives, and its weights."""

from .messages import MindIRError
from .program import Program
from .reader import read, read_weights
from .writer import write

__all__ = ["MindIRError", "Program", "read", "read_weights", "write"]
