"""What users need to write primitives of their own."""

from ..core.primitive import Primitive
from ..graph import constexpr

__all__ = ["Primitive", "constexpr"]
