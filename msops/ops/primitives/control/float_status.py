"""Overflow detection. A GPU looks at the values; an Ascend chip has one sticky flag, which any arithmetic may raise."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ....core.operands import Array, Floats, require_shape
from ....core.primitive import Primitive
from ....core.sampling import Call, Draw
from ....core.state import attach, state
from ....core.tensor import tensors_in

STATUS_SHAPE = (8,)


class FloatStatus(Primitive):
    """[1] if any element is NaN or infinite, and otherwise [0]."""

    blocks_gradient = own_dtype = True
    widens = False

    def kernel(self, x: Floats) -> Array:
        return np.array([not np.isfinite(x).all()], np.float32)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        x = draw.floats(draw.shape())
        return Call(np.where(x > 2, draw.choice(np.inf, np.nan, 0.0), x).astype(x.dtype))


class OverflowFlag:
    """The chip's flag, as an observer of every call. A program that never asks for it has none."""

    raised = False

    @classmethod
    def of_this_thread(cls) -> "OverflowFlag":
        if not any(isinstance(observer, cls) for observer in state.observers):
            attach(cls())
            state.saturated = False
        return next(observer for observer in state.observers if isinstance(observer, cls))

    def __call__(self, primitive: Primitive, inputs: tuple[Any, ...], proceed: Callable[[], Any]) -> Any:
        output = proceed()
        self.raised |= state.saturated
        if not self.raised:
            if primitive.name == "Cast":  # it moves an infinity, but makes one of a value that is too large
                self.raised = not _is_finite(output) and _is_finite(inputs)
            elif primitive.widens and tensors_in(inputs):  # it computes, and does not just move or create values
                self.raised = not _is_finite(output)
        return output


def _is_finite(values: Any) -> bool:
    return all(np.isfinite(x.frozen()).all() for x in tensors_in(values) if x.array.dtype.kind == "f")


class NPUAllocFloatStatus(Primitive):
    """Eight zeros, for NPUGetFloatStatus to write into."""

    blocks_gradient = True

    def kernel(self) -> Array:
        OverflowFlag.of_this_thread()
        return np.zeros(STATUS_SHAPE, np.float32)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call()


class FlagAccess(Primitive, family=True):
    """The result is always eight zeros."""

    blocks_gradient = own_dtype = True
    widens = False

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.floats(STATUS_SHAPE))


class NPUClearFloatStatus(FlagAccess):
    """Lowers the flag."""

    def kernel(self, x: Floats) -> Array:
        require_shape("x", x, STATUS_SHAPE)
        OverflowFlag.of_this_thread().raised = state.saturated = False
        return np.zeros(STATUS_SHAPE, np.float32)


class NPUGetFloatStatus(FlagAccess):
    """Fills x with ones if the flag is raised, and otherwise with zeros."""

    writes = ("x",)

    def kernel(self, x: Floats) -> Array:
        require_shape("x", x, STATUS_SHAPE)
        x[...] = OverflowFlag.of_this_thread().raised
        return np.zeros(STATUS_SHAPE, np.float32)
