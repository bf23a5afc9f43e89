"""What a tensor holds in place of its array, once it depends on an input.

Only the tracer takes the values out to run a kernel. Any other use of them must come through this class, which
reports it. So no dependence on an input goes unseen, whether in a user's code or in ours.
"""

from __future__ import annotations

import gc
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ...core.registry import op
from ...core.tensor import Tensor, wrap
from ...core.tensor.dtype import FROM_NUMPY


class Hidden(NDArrayOperatorsMixin):
    base = None

    def __init__(self, values: np.ndarray, name: str, shape: tuple[int, ...], on_read: Callable[[], None]) -> None:
        self.hidden_values, self.name, self._on_read = values.view(), name, on_read
        self.hidden_values.flags.writeable = False
        self.shape, self.ndim, self.size, self.flags = shape, values.ndim, _product(shape), self.hidden_values.flags
        self.dtype, self.itemsize, self.nbytes = values.dtype, values.itemsize, values.nbytes

    def __len__(self) -> int:
        getattr(self.shape[0], "note_len", tuple)()
        return self.shape[0]

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        return op.cast(wrap(self), FROM_NUMPY[np.dtype(dtype)]).array  # type: ignore[arg-type]

    def __deepcopy__(self, memo: Any) -> Hidden:
        return self

    def __repr__(self) -> str:
        return str(self.hidden_values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        self._on_read()
        return np.array(self.hidden_values, dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **named: Any) -> Any:
        return getattr(ufunc, method)(*[np.asarray(x) if isinstance(x, Hidden) else x for x in inputs], **named)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __bool__(self) -> bool:
        return bool(np.asarray(self))

    def __int__(self) -> int:
        return int(np.asarray(self).item())

    def __float__(self) -> float:
        return float(np.asarray(self).item())


def _product(sides: tuple[int, ...]) -> int:
    """Unlike `math.prod`, this keeps a side that may vary as one."""
    return sides[0] * _product(sides[1:]) if sides else 1


def is_variable(value: Any) -> bool:
    """Whether it is a tensor that was computed from the inputs."""
    return isinstance(value, Tensor) and isinstance(value.array, Hidden)


def revealed(x: Tensor) -> Tensor:
    return wrap(x.array.hidden_values if isinstance(x.array, Hidden) else x.frozen())


def reveal_all() -> None:
    """Give its values back to each tensor that the network kept from the trace, wherever it put it."""
    for x in gc.get_objects():
        if issubclass(type(x), Tensor) and isinstance(vars(x).get("array"), Hidden):
            x.array = x.array.hidden_values
