"""Tensors whose values are worked out only if somebody reads them, so that a loaded network draws no weights."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..tensor import Tensor, wrap
from ..tensor.dtype import DType

#: Values, or a function that will give the same ones whenever it is called.
Values = Any


class Recipe:
    """Makes an array in two steps. `begin` takes its turn at the random streams, and gives the `Values`."""

    def __init__(self, shape: tuple[int, ...], dtype: DType, begin: Callable[[], Values]) -> None:
        self.outline = wrap(np.broadcast_to(np.zeros((), dtype.numpy), shape))  # this takes no memory
        self._begin: Callable[[], Values] | None = begin

    def begun(self) -> Recipe:
        if self._begin:
            self._values, self._begin = self._begin(), None
        return self

    def array(self) -> np.ndarray:
        values = self.begun()._values
        if callable(values):
            values = self._values = values()
        return np.asarray(values, self.outline.array.dtype).reshape(self.outline.array.shape)


class _MadeOnFirstUse:
    def __get__(self, tensor: Deferred | None, owner: type) -> Any:
        if tensor is None:
            return self
        if recipe := tensor.recipe:
            vars(tensor).setdefault("array", recipe.array())
            tensor.recipe = None
        return vars(tensor)["array"]


def _outlined(name: str) -> Any:
    measure = getattr(Tensor, name).fget
    return property(lambda self: measure(self.recipe.outline if self.recipe else self))


class Deferred(Tensor):
    """A tensor that may hold a `recipe` in place of its array. Its shape and dtype are known either way."""

    recipe: Recipe | None = None
    array: np.ndarray = _MadeOnFirstUse()  # type: ignore[assignment]
    shape, dtype, ndim, size = map(_outlined, ("shape", "dtype", "ndim", "size"))

    @staticmethod
    def following(recipe: Recipe) -> Deferred:
        tensor = Deferred.__new__(Deferred)
        tensor.recipe = recipe
        return tensor

    def adopt(self, other: Any) -> bool:
        """Share the recipe of `other`, if it has one. This is the moment at which MindSpore drew."""
        recipe = other.recipe if isinstance(other, Deferred) else None
        if recipe:
            vars(self).pop("array", None)
            self.recipe, self.lent = recipe.begun(), False
        return bool(recipe)

    def rebind(self, array: np.ndarray, node: Any = None) -> None:
        super().rebind(array, node)
        self.recipe = None

    def init_data(self, *args: Any, **kwargs: Any) -> Any:
        """Take this tensor's turn at the random streams now."""
        if self.recipe:
            self.recipe.begun()
        return super().init_data(*args, **kwargs)

    to_tensor = init_data

    def __copy__(self) -> Deferred:
        twin = type(self).__new__(type(self))
        if self.recipe:
            vars(twin).update(vars(self), recipe=self.recipe.begun())
            vars(twin).pop("node", None)
        else:
            vars(twin).update(self.__getstate__())
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "recipe": None}
