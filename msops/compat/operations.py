"""The one primitive whose class had a name in lower case. In `ops`, that name is an instance."""

from ..ops.primitives.control.gradient_flow import Identity as identity

__all__ = ["identity"]
