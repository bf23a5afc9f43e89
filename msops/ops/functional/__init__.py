"""Operators as functions: those that these modules define, and the ready-made instances that primitives declare.

No module here may have the name of a function, since importing it would hide that function.
"""

from ...core import namespaces

__getattr__, __dir__ = namespaces.gather(__name__, ".*", "..primitives: [a-z]*")
