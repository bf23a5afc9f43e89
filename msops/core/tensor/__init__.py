"""Tensor: an array, treated as a value.

Tensors share buffers freely, since a kernel may return a view. Whoever must write calls `writable`, which copies
unless the tensor is its buffer's only holder.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..checks import describe
from ..registry import op
from ..settings import differences
from ..state import note_effect, state
from . import dtype as mstype
from . import indices
from .compiler_hints import AlreadyInitialized
from .dtype import FROM_NUMPY, DType
from .half import converted
from .node import Node
from .operators import TensorOperators
from .printing import tensor_repr
from .slices import Origin, is_plain


class _CallableShape(tuple):
    """`x.shape()` and `x.size()` were methods in early releases."""

    __slots__ = ()

    def __call__(self) -> tuple[int, ...]:
        return tuple(self)


class _CallableSize(int):
    def __call__(self, *axis: int) -> int:
        if axis:
            raise TypeError("'size' is the number of elements; for the length of an axis, use 'shape'")
        return int(self)


class _NodeOnFirstUse:
    """Like `functools.cached_property`, which before Python 3.12 takes a lock."""

    def __get__(self, tensor: Tensor | None, owner: type) -> Any:
        if tensor is None:
            return self
        # Two threads may both get here, and must both leave with the same node.
        return tensor.__dict__.setdefault("node", Node(tensor.array.shape, tensor.array.dtype))


class Tensor(TensorOperators, AlreadyInitialized):
    """An n-dimensional array of one dtype. It copies the data that it is made from.

    With None in `shape` it has no values, and describes an input whose sides may vary.
    `internal` and `const_arg` only spoke to the compiler.
    """

    array: np.ndarray
    lent = False  # `asnumpy` gave the buffer out, so it may change at any time
    stored = False  # a cell holds it as a weight or a constant, so `to_float` casts it on use
    _origin: Origin | None = None  # of a slice

    def __init__(
        self,
        input_data: Any = None,
        dtype: DType | None = None,
        shape: Sequence[Any] | None = None,
        init: Callable[[np.ndarray], Any] | None = None,
        internal: bool = False,
        const_arg: bool = False,
    ) -> None:
        if const_arg:
            self.set_const_arg()
        if dtype is not None and not isinstance(dtype, DType):
            if dtype not in _DEFAULT_OF_KIND:
                raise TypeError(f"For 'Tensor', 'dtype' must be a type such as mindspore.float32, but got {dtype!r}")
            dtype = _DEFAULT_OF_KIND[dtype]
        is_listed = input_data is None and isinstance(shape, (tuple, list))
        # With an initializer's name as `init` MindSpore made a tensor too, and failed only when that was read.
        if is_listed and shape and (isinstance(init, str) or (init is None and None in shape)):
            from .dynamic import Placeholder

            Placeholder.become(self, shape, dtype)
        elif init is not None:
            if input_data is not None or shape is None or dtype is None:
                raise ValueError("For 'Tensor', 'init' needs 'shape' and 'dtype', and no 'input_data'")
            if not callable(init):
                raise TypeError(f"For 'Tensor', 'init' must be an Initializer, but got {describe(init)}")
            self.array = np.zeros(shape, dtype.numpy)
            init(self.array)
        elif shape is not None:
            raise ValueError("For 'Tensor', 'shape' goes with 'init'; the shape of 'input_data' is its own")
        else:
            self.array = _as_array(input_data, dtype)
            if state.tape is not None and isinstance(input_data, Tensor) and not state.graph:
                self._follow(input_data)

    def _follow(self, original: Tensor) -> None:
        """In PyNative mode a gradient passed through `Tensor(x)`. A Parameter, though, is a leaf of its own."""
        if not self.stored and self.dtype is original.dtype:
            self.node = original.node

    @staticmethod
    def from_numpy(array: np.ndarray) -> Tensor:
        """A tensor that shares the array's memory, if that is contiguous."""
        if not isinstance(array, np.ndarray):
            raise TypeError(f"For 'from_numpy', 'array' must be a NumPy array, but got {describe(array)}")
        if array.dtype not in FROM_NUMPY or not array.flags.carray:
            return Tensor(array)
        tensor = wrap(array)
        tensor.lent = True
        return tensor

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return _CallableShape(self.array.shape)

    @property
    def dtype(self) -> DType:
        """The type of the elements."""
        return FROM_NUMPY.get(self.array.dtype) or mstype.pytype_to_dtype(self.array.dtype)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self.array.ndim

    @property
    def size(self) -> int:
        """The number of elements."""
        size = self.array.size
        return _CallableSize(size) if type(size) is int else size  # export watches one that may vary

    @property
    def itemsize(self) -> int:
        """The bytes in one element."""
        return self.array.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes in all elements."""
        return self.array.nbytes

    @property
    def strides(self) -> tuple[int, ...]:
        """For each axis, the bytes from one element to the next."""
        return self.asnumpy().strides

    #: This tensor's name on the tape.
    node: Node = _NodeOnFirstUse()  # type: ignore[assignment]

    def asnumpy(self) -> np.ndarray:
        """The values, C-contiguous. A write into them reaches this tensor and no other."""
        if state.on_read:
            state.on_read(self)
        if not self.lent:
            if not self.array.flags.c_contiguous:
                self.array = self.array.copy()
            self.writable()
            self.lent = True
        return self.array

    def frozen(self) -> np.ndarray:
        """The values, in an array that nobody will write to. Whatever is no kernel reads them through this."""
        if state.transcript:
            state.transcript.note_read(self)
        if self.lent:
            if not self._is_only_holder():
                return self.array.copy()
            self.lent = False
        return self.array

    def writable(self) -> np.ndarray:
        """The values, in an array that nobody else can see."""
        if not self.owns_array():
            self.array = self.array.copy(order="K")
        self.lent = False
        return self.array

    def owns_array(self) -> bool:
        """Whether `writable` would need no copy."""
        return self._is_only_holder() and self.array.flags.writeable

    def _is_only_holder(self) -> bool:
        if _holders(self, "array") > _ONE_HOLDER:
            return False
        if self.array.base is None:
            return True
        owns_memory = isinstance(self.array.base, np.ndarray) and self.array.base.flags.owndata
        return owns_memory and _holders(self.array, "base") == _ONE_HOLDER

    def rebind(self, array: np.ndarray, node: Node | None = None) -> None:
        """Take a new value. Whatever read the old one keeps it."""
        if self.stored:
            note_effect()
        self.array, self.lent, self.node = array, False, node or Node(array.shape, array.dtype)

    def snapshot(self) -> Tensor:
        """The present value, still linked to the tape, and out of reach of later assignments."""
        copy = _new(Tensor)
        copy.array, copy.node = self.frozen() if self.lent else self.array, self.node
        return copy

    def assign_value(self, value: Tensor) -> Tensor:
        """Take the values of another tensor, in place."""
        self.rebind(value.snapshot().array, value.node)
        part = self
        for whole, index in self._origin.upwards() if self._origin else ():
            changed = op.setitem.reusing(whole, index, part)
            whole.rebind(changed.array, changed.node)
            part = whole
        return self

    def set_dtype(self, dtype: DType) -> DType:
        """Convert the values, in place."""
        self.rebind(converted(self.frozen(), dtype.numpy))
        return dtype

    def __getitem__(self, index: Any) -> Tensor:
        if type(index) not in (int, slice):
            index = indices.for_reading(index)
            if indices.kind_of(index) in ("i", "u"):
                return op.gather(self, index, 0)
        item = op.getitem(self, index)
        if is_plain(index) and item.array.size and (state.graph or not differences.CHAINED_ASSIGNMENT_IS_LOST):
            item._origin = Origin(self, index)
        return item

    def __setitem__(self, index: Any, value: Any) -> None:
        index = indices.for_writing(index, self.shape, value)
        value = value if isinstance(value, Tensor) else _stacked(value, self.dtype)
        self.assign_value(op.setitem.reusing(self, index, value))

    def __len__(self) -> int:
        if not self.array.ndim:
            raise TypeError("a 0-d tensor has no length")
        return len(self.array)

    def __iter__(self) -> Iterator[Tensor]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.frozen(), dtype) if copy else np.asarray(self.asnumpy(), dtype)

    def _scalar(self, purpose: str) -> Any:
        if state.on_read:
            state.on_read(self)
        if self.array.size != 1:
            raise ValueError(f"only a tensor of one element can be {purpose}, but this one has shape {self.shape}")
        return self.array.item()

    def __bool__(self) -> bool:
        return bool(self._scalar("true or false"))

    def __int__(self) -> int:
        return int(self._scalar("an int"))

    def __float__(self) -> float:
        return float(self._scalar("a float"))

    def __index__(self) -> int:
        if self.array.dtype.kind not in "biu" or self.array.size != 1:
            raise TypeError(f"only an integer tensor of one element can be an index, but got {describe(self)}")
        return int(self)

    def __str__(self) -> str:
        return str(self.frozen())

    def __format__(self, spec: str) -> str:
        return format(self._scalar("formatted as a number"), spec) if spec else str(self)

    def __repr__(self) -> str:
        return tensor_repr(self.frozen(), self.dtype.name)

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle has the values, but no part in the tape or in a loan."""
        ties = ("node", "_origin", "lent")
        return {**{name: value for name, value in vars(self).items() if name not in ties}, "array": self.frozen()}

    def _operand(self, other: Any) -> Any:
        return _stacked(other, None) if isinstance(other, (list, tuple, np.ndarray)) else other


def wrap(array: np.ndarray) -> Tensor:
    """A tensor around `array` itself. The caller must not write to the array afterwards."""
    tensor = _new(Tensor)
    tensor.array = array
    return tensor


def tensors_in(value: Any) -> list[Tensor]:
    """The tensors in nested tuples, lists and dicts, in order."""
    if isinstance(value, Tensor):
        return [value]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, (tuple, list)) else ()
    return [tensor for item in items for tensor in tensors_in(item)]


def map_tensors(function: Callable[[Tensor], Any], value: Any) -> Any:
    """The same nesting, with `function` applied to each tensor."""
    if isinstance(value, Tensor):
        return function(value)
    if isinstance(value, (tuple, list)):
        items = [map_tensors(function, item) for item in value]
        return items if isinstance(value, list) else getattr(value, "_make", tuple)(items)
    if isinstance(value, dict):
        return {key: map_tensors(function, item) for key, item in value.items()}
    return value


def _as_array(data: Any, dtype: DType | None) -> np.ndarray:
    is_literal = not isinstance(data, (Tensor, np.ndarray, np.generic))
    if isinstance(data, Tensor):
        array = data.frozen()
    elif is_literal and not isinstance(data, (int, float, complex, list, tuple)):
        raise TypeError(f"For 'Tensor', 'input_data' must be a number, a list or an array, but got {describe(data)}")
    else:
        try:
            array = np.array(data, order="C")
        except ValueError:
            raise TypeError(f"For 'Tensor', the rows of {describe(data)} must have one length") from None
    if array.dtype.kind not in "biufcSU" or (is_literal and array.dtype.kind in "SU"):
        raise TypeError(f"For 'Tensor', 'input_data' must hold numbers, but got {describe(data)} of {array.dtype}")
    if dtype is None and is_literal and array.dtype == np.float64 and not differences.FLOAT64_LITERALS:
        dtype = mstype.float32
    target = dtype.numpy if dtype else array.dtype.newbyteorder("=")
    if target == array.dtype:
        return array
    with np.errstate(all="ignore"):
        return converted(array, target)


def _stacked(value: Any, dtype: DType | None) -> Tensor:
    """A tensor from a list. If that holds tensors they are stacked, so that their gradients survive."""
    if not tensors_in(value):
        return Tensor(value, dtype)
    dtype = dtype or tensors_in(value)[0].dtype
    return op.Stack()([op.cast(item, dtype) if isinstance(item, Tensor) else _stacked(item, dtype) for item in value])


def _holders(owner: Any, attribute: str) -> int:
    return sys.getrefcount(getattr(owner, attribute))


_new = object.__new__
_ONE_HOLDER = _holders(wrap(np.zeros(1)), "array")  # measured, since the interpreter's own references vary
_DEFAULT_OF_KIND: dict[Any, DType] = {mstype.int_: mstype.int64, mstype.float_: mstype.float32}
