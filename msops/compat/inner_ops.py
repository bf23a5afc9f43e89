"""What `_inner_ops` meant by names that public operators have too, and the stacks that only Ascend's loops used."""

from collections.abc import Sequence

from ..communication.management import get_group_size
from ..core.checks import PositiveInt
from ..core.operands import Array, Ints, require_shape
from ..core.primitive import Primitive
from ..core.tensor import dtype as mstype
from ..ops.primitives.arrays.ranges import LinSpaceAt as LinSpace
from ..ops.primitives.arrays.ranges import RangeAt as Range
from ..ops.primitives.control.collectives import Receive, Send
from ..ops.primitives.indexing import gather

__all__ = [
    "EmbeddingLookup",
    "LinSpace",
    "Range",
    "Receive",
    "Send",
    "StackDestroy",
    "StackInit",
    "StackPop",
    "StackPush",
]

_stacks: dict[int, list[Array]] = {}


class EmbeddingLookup(gather.EmbeddingLookup, family=True):
    """In 0.5 it could also share its result out among devices, of which there must be only one."""

    def kernel(
        self, params: Array, indices: Ints, offset: int, reduce_scatter_flag: bool = False, split_num: int = 2
    ) -> Array:
        if reduce_scatter_flag and get_group_size() > 1:
            raise NotImplementedError("'reduce_scatter_flag' needs a single rank; apply ReduceScatter to the result")
        return super().kernel(params, indices, offset)


class OnStack(Primitive, family=True):
    """Works on stack number `index`. One call is not valid without others, so none of these is in the registry."""

    blocks_gradient = own_dtype = True
    widens = False

    def __init__(self, index: int = 1) -> None:
        self.index = index

    def items(self) -> list[Array]:
        if self.index not in _stacks:
            raise RuntimeError(f"there is no stack {self.index}; StackInit makes one")
        return _stacks[self.index]


class StackInit(OnStack, family=True):
    """Starts an empty stack."""

    def kernel(self) -> None:
        _stacks[self.index] = []


class StackDestroy(OnStack, family=True):
    """Discards the stack."""

    def kernel(self) -> None:
        _stacks.pop(self.index, None)


class StackPush(OnStack, family=True):
    """Puts a tensor on top of the stack."""

    def kernel(self, x: Array) -> None:
        self.items().append(x)


class StackPop(OnStack, family=True):
    """Takes the top tensor off the stack. It must have this shape."""

    def __init__(
        self, index: int = 1, shape: Sequence[PositiveInt] = (1,), dtype: mstype.DType = mstype.float32
    ) -> None:
        self.index, self.shape, self.dtype = index, shape, dtype

    def kernel(self) -> Array:
        if not self.items():
            raise RuntimeError(f"stack {self.index} is empty")
        require_shape("the top of the stack", self.items()[-1], self.shape)
        return self.items().pop().astype(self.dtype.numpy, copy=False)
