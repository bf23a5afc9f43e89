"""Operators as functions: those that these modules define, and the ready-made instances that primitives declare.

No module here may have the name of a function, since importing it would hide that function.
"""

from typing import Any

from ...core import registry
from ...core.namespaces import ABSENT, Gathered


class _Functions(Gathered):
    def find(self, name: str, everywhere: bool) -> Any:
        found = super().find(name, everywhere)
        return registry.find(name, everywhere) if found is ABSENT and name[0].islower() else found

    def names(self) -> list[str]:
        return sorted({*super().names(), *registry.functions()})


__getattr__ = _Functions(__name__, ".*")
__dir__ = __getattr__.names
