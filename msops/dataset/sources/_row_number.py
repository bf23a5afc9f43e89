"""The index that a Python source is given."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np


class RowNumber(np.int64):
    """An `np.int64`, as in MindSpore, whose whole arithmetic gives Python's ints.

    NumPy 1 promoted the two alike. But one NumPy scalar makes every later step of a loop several times slower.
    """


def _on_ints(name: str, is_reflected: bool) -> Callable[[Any, Any], Any]:
    operation, own = getattr(operator, name), f"__{'r' * is_reflected}{name}__"

    def method(self: Any, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented  # the array's own operator knows whose promotion its caller expects
        if type(other) is not int:
            return getattr(np.int64(self), own)(other)
        return operation(other, int(self)) if is_reflected else operation(int(self), other)

    return method


for _name in "add", "sub", "mul", "floordiv", "mod":
    setattr(RowNumber, f"__{_name}__", _on_ints(_name, False))
    setattr(RowNumber, f"__r{_name}__", _on_ints(_name, True))
