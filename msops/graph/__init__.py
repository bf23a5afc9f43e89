"""What graph mode means. Code still runs eagerly, but in graph mode's dialect of Python."""

from .decorators import constexpr, ms_class, ms_function

__all__ = ["constexpr", "ms_class", "ms_function"]
