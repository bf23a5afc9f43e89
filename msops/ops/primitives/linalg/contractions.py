"""Sums of products other than the matrix product."""

import re
import string
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....core.operands import Array, Numbers, NumberTensor, normal_axis, require_min_rank, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor, wrap
from .._derived import pulled_back


class Ger(Primitive, functions=["ger"]):
    """The outer product of two vectors."""

    def compose(self, x1: NumberTensor, x2: NumberTensor) -> Tensor:
        require_rank("x1", x1, 1)
        require_rank("x2", x2, 1)
        return op.expand_dims(x1, 1) * x2

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers(draw.shape(1, 1)), draw.numbers(draw.shape(1, 1)))


class Trace(Primitive):
    """The sum of a matrix's diagonal."""

    def kernel(self, x: Numbers) -> Array:
        require_rank("x", x, 2)
        return x.trace(dtype=x.dtype)

    def grad(self, dout: Tensor, x_shape: tuple[int, int]) -> Tensor:
        return op.keep_where(wrap(np.eye(*x_shape, dtype=bool)), dout)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        return Call(draw.numbers(draw.shape(2, 2)))


_FIRST_OF_THREE = -65530  # MindSpore's way to say that no axis was given


@attributes
class Cross(Primitive):
    """The cross product of the vectors along `dim`; by default the first axis of length 3."""

    dim: int = _FIRST_OF_THREE

    def kernel(self, x1: Numbers, x2: Numbers) -> Array:
        require_shape("x2", x2, x1.shape)
        if self.dim == _FIRST_OF_THREE:
            axis = x1.shape.index(3) if 3 in x1.shape else None
        else:
            axis = normal_axis(self.dim, x1.ndim)
        if axis is None or x1.shape[axis] != 3:
            raise ValueError("the vectors must have length 3")
        return np.cross(x1, x2, axis=axis)

    def grad(self, dout: Tensor, x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
        return self(x2, dout), self(dout, x1)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        shape = (*draw.shape(max_rank=1), 3)
        return Call(draw.numbers(shape), draw.numbers(shape), dim=-1)


class TridiagonalMatMul(Primitive):
    """A tridiagonal matrix times `rhs`. Each diagonal is given as a row, with an element per row of the matrix."""

    def compose(self, upper: NumberTensor, main: NumberTensor, lower: NumberTensor, rhs: NumberTensor) -> Tensor:
        require_min_rank("rhs", rhs, 2)
        for name, diagonal in ("upper", upper), ("main", main), ("lower", lower):
            require_shape(name, diagonal, (*rhs.shape[:-2], 1, rhs.shape[-2]))
        upper, main, lower = (diagonal.swapaxes(-1, -2) for diagonal in (upper, main, lower))
        zeros = op.zeros_like(rhs[..., :1, :])
        padded = op.Concat(-2)([zeros, rhs, zeros])
        return lower * padded[..., :-2, :] + main * rhs + upper * padded[..., 2:, :]

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        rows, columns = draw.shape(2, 2, min_side=1)
        return Call(*(draw.floats((1, rows)) for _ in range(3)), draw.floats((rows, columns)))


class Einsum(Primitive):
    """A sum of products in Einstein's notation, such as "ij,jk->ik"."""

    def __init__(self, equation: str) -> None:
        if not re.fullmatch(r"[a-zA-Z., ]*(->[a-zA-Z. ]*)?", equation):
            raise ValueError(f"For 'Einsum', {equation!r} must be letters, commas and '...', with at most one '->'")
        self.equation = equation

    def kernel(self, operands: Sequence[Numbers]) -> Array:
        terms, result = self._spelled_out([x.ndim for x in operands])  # NumPy would not sum over a "..."
        out = np.einsum(f"{','.join(terms)}->{result}", *operands, optimize=len(operands) > 1)
        return out.astype(operands[0].dtype, copy=False)

    def grad(self, dout: Tensor, operands: Sequence[Tensor]) -> list[Tensor]:
        """An operand's gradient is the same sum, with that operand and the result changing places."""
        terms, result = self._spelled_out([x.ndim for x in operands])
        factors = list(zip(terms, operands))
        return [
            _summed_into(term, x, [(result, dout), *factors[:i], *factors[i + 1 :]])
            for i, (term, x) in enumerate(factors)
        ]

    def _spelled_out(self, ranks: list[int]) -> tuple[list[str], str]:
        """The letters of each operand and of the result, with more letters in place of "..."."""
        left, arrow, result = self.equation.replace(" ", "").partition("->")
        if not arrow:
            result = "..." + "".join(sorted(c for c in left if c.isalpha() and left.count(c) == 1))
        terms = left.split(",")
        if len(terms) != len(ranks):
            raise ValueError(f"{self.equation!r} is for {len(terms)} operands")
        hidden = [rank - len(term.replace("...", "")) for term, rank in zip(terms, ranks)]
        batch = _unused(left)[: max(hidden)]
        terms = [term.replace("...", batch[len(batch) - count :]) for term, count in zip(terms, hidden)]
        return terms, result.replace("...", batch)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        equation = draw.choice("ij,jk->ik", "ii->i", "ij->", "...ij,...j", "i,j,ij->j", "iij,k->kj", "j...i")
        sides = dict(zip("ijk.", draw.shape(4, 4, min_side=1, max_side=3)))
        terms = equation.partition("->")[0].replace("...", ".").split(",")
        return Call(tuple(draw.numbers([sides[letter] for letter in term]) for term in terms), equation=equation)


def _unused(letters: str) -> str:
    return "".join(letter for letter in string.ascii_letters if letter not in letters)


def _summed_into(term: str, x: Tensor, factors: list[tuple[str, Tensor]]) -> Tensor:
    """The product of named `factors`, summed down to the axes that `term` names in x."""
    present = {pair for letters, factor in factors for pair in zip(letters, factor.shape)}
    fresh, result = iter(_unused(term + "".join(letters for letters, _ in factors))), ""
    for letter, side in zip(term, x.shape):
        if letter in result:  # x was read along a diagonal, so its gradient lies on that
            result += next(fresh)
            factors.append((letter + result[-1], wrap(np.eye(side, dtype=x.array.dtype))))
        else:
            result += letter
            if (letter, side) not in present:  # x alone had this axis, so its gradient is the same all along it
                factors.append((letter, wrap(np.ones(side, x.array.dtype))))
    terms, tensors = zip(*factors)
    return Einsum(f"{','.join(terms)}->{result}")(tensors)


@attributes
class EinsumGrad(Primitive):
    """The gradient of each of Einsum's operands."""

    equation: str

    def _apply(self, inputs: tuple[Any, ...]) -> Any:
        match inputs:
            case operands, [dy]:  # MindSpore took it in a tuple too
                inputs = operands, dy
        return super()._apply(inputs)

    def compose(self, operands: Sequence[NumberTensor], dy: NumberTensor) -> tuple[Tensor, ...]:
        return pulled_back(lambda *operands: Einsum(self.equation)(operands), tuple(operands), dy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        n, k, m = draw.shape(3, 3, 1, 3)
        return Call((draw.floats((n, k)), draw.floats((k, m))), draw.floats((n, m)), equation="ij,jk->ik")
