"""Every primitive's class, under its name and its old names: the registry, seen as a module."""

from typing import Any

from ..core import registry
from ..core.namespaces import ABSENT, Namespace


class _Classes(Namespace):
    def find(self, name: str, everywhere: bool) -> Any:
        return ABSENT if name[0].islower() else registry.find(name, everywhere)

    def names(self) -> list[str]:
        return sorted(registry.classes())


__getattr__ = _Classes(__name__)
__dir__ = __getattr__.names
