"""From 1.8 a transform of the user's could define `_execute_py`, which MindSpore's own `__call__` then ran."""

from __future__ import annotations

import enum
from typing import Any

__all__: list[str] = []


class Implementation(enum.IntEnum):
    """Whether MindSpore ran a transform in C++ or in Python."""

    C, PY = 0, 1


class ExecutesPython:
    implementation: Implementation | None = None
    run: Any

    def __init_subclass__(cls) -> None:
        if "_execute_py" in vars(cls) and "__call__" not in vars(cls):
            inherited = cls.__call__

            def call(self: Any, *columns: Any) -> Any:
                has_no_other_way = type(self).apply.__qualname__ == "Transform.apply"
                in_python = self.in_python or self.implementation is Implementation.PY
                if has_no_other_way or in_python or hasattr(columns[0], "getbands"):
                    return self._execute_py(*columns)
                return inherited(self, *columns)

            cls.__call__ = call  # type: ignore[method-assign]

    def _execute_py(self, *columns: Any) -> Any:
        return self.run(*columns)
