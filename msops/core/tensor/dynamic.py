"""What a script tells the compiler about its inputs: which sides may vary, and which containers are no constants."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..checks import describe
from . import Tensor
from .dtype import DType

UNKNOWN = -1


class Placeholder(Tensor):
    """`Tensor(shape=[None, 3], dtype=...)`: it has no values, and -1 for each side that may vary."""

    shape, dtype, ndim = (property(lambda self, at=at: self._facts[at]) for at in range(3))  # type: ignore[misc]

    @staticmethod
    def become(tensor: Any, shape: Sequence[int | None], dtype: DType | None) -> None:
        if dtype is None:
            raise ValueError("For 'Tensor', a 'shape' that holds None needs a 'dtype'")
        if not all(side is None or (isinstance(side, int) and side > 0) for side in shape):
            raise ValueError(f"For 'Tensor', each side must be None or a positive int, but 'shape' is {shape}")
        tensor.__class__ = Placeholder
        tensor._facts = tuple(side or UNKNOWN for side in shape), dtype, len(shape)

    @property
    def array(self) -> Any:  # type: ignore[override]
        if UNKNOWN not in self.shape:
            raise AttributeError("a Tensor whose 'init' is a name has no values; use initializer(name, shape)")
        raise AttributeError(
            f"a tensor of the dynamic shape {self.shape} has no values; give it to set_inputs or export"
        )

    def __repr__(self) -> str:
        return f"Tensor(shape={list(self.shape)}, dtype={self.dtype.name})"

    __str__ = __repr__

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)


def require_as_declared(inputs: Sequence[Any], declared: Sequence[Any]) -> None:
    """The inputs of a call must be like those that `set_inputs` was given."""
    if len(inputs) != len(declared):
        raise ValueError(f"set_inputs declared {len(declared)} inputs, but the call has {len(inputs)}")
    for position, (x, like) in enumerate(zip(inputs, declared)):
        if not isinstance(like, Tensor):
            continue
        if not isinstance(x, Tensor):
            raise TypeError(f"set_inputs declared input {position} as a tensor, but it is {describe(x)}")
        fits = x.ndim in (0, like.ndim) and all(wanted in (UNKNOWN, side) for side, wanted in zip(x.shape, like.shape))
        if not fits or x.dtype is not like.dtype:
            raise ValueError(
                f"set_inputs declared input {position} as {like.dtype} of shape {like.shape}, "
                f"but it is {x.dtype} of shape {x.shape}"
            )


_MUTABLE = {kind: type(kind.__name__, (kind,), {"__ms_mutable__": True}) for kind in (tuple, list, dict)}


def mutable(input_data: Any) -> Any:
    """A tuple, list or dict of tensors as a variable input of a graph, so that it gets gradients as a tensor does."""
    if not _holds_only_tensors(input_data):
        raise TypeError(f"mutable takes tensors, in tuples, lists or dicts, but got {describe(input_data)}")
    if isinstance(input_data, Tensor):
        return input_data.set_const_arg(False)
    return next(marked(input_data) for kind, marked in _MUTABLE.items() if isinstance(input_data, kind))


def is_mutable(value: Any) -> bool:
    return type(value) in _MUTABLE.values()


def _holds_only_tensors(value: Any) -> bool:
    if isinstance(value, (tuple, list, dict)):
        return all(map(_holds_only_tensors, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Tensor)
