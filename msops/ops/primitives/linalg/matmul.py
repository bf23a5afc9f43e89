"""Matrix products, through BLAS."""

import functools

from ....core.operands import Array, Numbers, require_min_rank, require_rank
from ....core.primitive import Primitive, attributes
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor


@attributes
class BatchMatMul(Primitive):
    """The matrix product over the last two axes, of operands that may be transposed first. Other axes broadcast."""

    transpose_a: bool = False
    transpose_b: bool = False

    def kernel(self, a: Numbers, b: Numbers) -> Array:
        require_min_rank("a", a, 2)
        require_min_rank("b", b, 2)
        a = a.swapaxes(-1, -2) if self.transpose_a else a
        b = b.swapaxes(-1, -2) if self.transpose_b else b
        if a.shape[-1] != b.shape[-2]:
            raise ValueError(f"the inner dimensions must be equal, but are {a.shape[-1]} and {b.shape[-2]}")
        return self.product(a, b)

    def product(self, a: Array, b: Array) -> Array:
        return a @ b

    def grad_a(self, dout: Tensor, b: Tensor) -> Tensor:
        if self.transpose_a:
            return self.flipping(self.transpose_b, True)(b, dout)
        return self.flipping(False, not self.transpose_b)(dout, b)

    def grad_b(self, dout: Tensor, a: Tensor) -> Tensor:
        if self.transpose_b:
            return self.flipping(True, self.transpose_a)(dout, a)
        return self.flipping(not self.transpose_a, False)(a, dout)

    @classmethod
    @functools.cache
    def flipping(cls, transpose_a: bool, transpose_b: bool) -> "BatchMatMul":
        return cls(transpose_a, transpose_b)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        batch, flip_a, flip_b = cls.sample_batch(draw), draw.boolean(), draw.boolean()
        rows, inner, columns = draw.shape(3, 3)
        a = draw.numbers((*batch, inner, rows) if flip_a else (*batch, rows, inner))
        b = draw.numbers((*batch, columns, inner) if flip_b else (*batch, inner, columns))
        return Call(a, b, transpose_a=flip_a, transpose_b=flip_b)

    @staticmethod
    def sample_batch(draw: Draw) -> tuple[int, ...]:
        return draw.shape(1, 2, max_side=2)


class MatMul(BatchMatMul):
    """The product of two matrices, either of which may be transposed first."""

    def kernel(self, a: Numbers, b: Numbers) -> Array:
        require_rank("a", a, 2)
        require_rank("b", b, 2)
        return super().kernel(a, b)

    @staticmethod
    def sample_batch(draw: Draw) -> tuple[int, ...]:
        return ()
