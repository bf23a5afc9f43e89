"""The two halves of fixed sparse attention, on matrices that are stored in tiles of 16 by 16.

A sequence is cut into blocks of 64. A query sees the *local* keys of its own block, and the *global* keys: one quarter
of every block. Head 0 takes the last quarter, head 1 the one before, and so on in turn.

These ran only on Ascend. They are derived from upstream's source, and were not compared with hardware.
"""

import numpy as np

from ....core.checks import PositiveInt
from ....core.operands import FloatTensor, require_rank, require_shape
from ....core.primitive import Primitive, attributes
from ....core.registry import op
from ....core.sampling import Call, Draw
from ....core.tensor import Tensor
from .._derived import pulled_back

TILE, BLOCK = 16, 64


def _rearranged(x: Tensor, split: tuple[int, ...], order: tuple[int, ...], merged: tuple[int, ...]) -> Tensor:
    return op.reshape(op.transpose(op.reshape(x, split), order), merged)


def tiled(x: Tensor) -> Tensor:
    """From (..., rows, columns) to (..., column of tiles, row of tiles, 16, 16)."""
    *batch, rows, columns = x.shape
    split = (-1, rows // TILE, TILE, columns // TILE, TILE)
    return _rearranged(x, split, (0, 3, 1, 2, 4), (*batch, columns // TILE, rows // TILE, TILE, TILE))


def untiled(x: Tensor) -> Tensor:
    *batch, across, down, _, _ = x.shape
    return _rearranged(x, (-1, across, down, TILE, TILE), (0, 2, 3, 1, 4), (*batch, down * TILE, across * TILE))


def _by_block(x: Tensor, batch: int, heads: int) -> Tensor:
    """From (batch · length, heads · width) to (batch, heads, blocks, 64, width)."""
    if len(x) % (batch * BLOCK) or x.shape[1] % heads:
        raise ValueError(f"a matrix of {x.shape} does not hold whole blocks for {batch} sequences and {heads} heads")
    return op.transpose(op.reshape(x, (batch, -1, BLOCK, heads, x.shape[1] // heads)), (0, 3, 1, 2, 4))


def _global_rows(x: Tensor) -> Tensor:
    """Each head's quarter of every block, the same for each block: (batch, heads, blocks, length / 4, width)."""
    batch, heads, blocks, _, width = x.shape
    head, _, block, row = np.indices((heads, blocks, blocks, TILE))
    rows = ((head * blocks + block) * 4 + 3 - head % 4) * TILE + row
    return op.gather(op.reshape(x, (batch, -1, width)), Tensor(rows.reshape(heads, blocks, -1)), 1)


def _scores(q: Tensor, k: Tensor, batch: int, heads: int) -> Tensor:
    """q · kᵀ for each query's local keys, and then its global ones."""
    require_rank("q", q, 4)
    require_shape("k", k, q.shape)
    q, k = (_by_block(untiled(x), batch, heads) for x in (q, k))
    product = op.BatchMatMul(transpose_b=True)
    return op.Concat(-1)((product(q, k), product(q, _global_rows(k))))


@attributes
class MatmulDDS(Primitive):
    """The softmax of q · kᵀ + mask over each query's local and global keys together, in those two parts."""

    outputs = ("local_prob", "global_prob")
    mixes = constants = ("local_mask", "global_mask")

    bs: PositiveInt
    heads: PositiveInt

    def compose(
        self, q: FloatTensor, k: FloatTensor, local_mask: FloatTensor, global_mask: FloatTensor
    ) -> tuple[Tensor, Tensor]:
        scores = _scores(q, k, self.bs, self.heads)
        batch, blocks = self.bs, scores.shape[2]
        require_shape("local_mask", local_mask, [4 * blocks, 4 * batch, TILE, TILE])
        require_shape("global_mask", global_mask, [batch * blocks, 4 * blocks, TILE, TILE])
        merged = (batch, 1, blocks, BLOCK, -1)
        near = _rearranged(untiled(local_mask), (batch, BLOCK, blocks, BLOCK), (0, 2, 1, 3), merged)
        far = _rearranged(untiled(global_mask), (blocks, BLOCK, batch, -1), (2, 0, 1, 3), merged)
        shares = op.Softmax()(scores + op.Concat(-1)((near, far)))
        return tiled(shares[..., :BLOCK]), tiled(shares[..., BLOCK:])

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        batch, heads, blocks = draw.choice((1, 2, 1), (2, 1, 1), (1, 1, 2))
        q, k = (draw.floats((heads, 4 * batch * blocks, TILE, TILE), -1, 1) for _ in range(2))
        masks = [draw.floats((*tiles, TILE, TILE)) for tiles in ((4 * blocks, 4 * batch), (batch * blocks, 4 * blocks))]
        return Call(q, k, *masks, bs=batch, heads=heads)


class MatmulDDSGrad(Primitive):
    """The gradients of MatmulDDS's q and k, from its results and theirs. That of k is laid out like DSDMatmul's v."""

    outputs = ("dq", "dk")

    def compose(
        self,
        q: FloatTensor,
        k: FloatTensor,
        local_prob: FloatTensor,
        global_prob: FloatTensor,
        dlocal: FloatTensor,
        dglobal: FloatTensor,
    ) -> tuple[Tensor, Tensor]:
        require_rank("local_prob", local_prob, 7)
        batch, heads, blocks = local_prob.shape[:3]
        require_shape("global_prob", global_prob, [batch, heads, blocks, blocks, 4, TILE, TILE])
        require_shape("dlocal", dlocal, local_prob.shape)
        require_shape("dglobal", dglobal, global_prob.shape)
        shares = op.Concat(-1)((untiled(local_prob), untiled(global_prob)))
        weighted = shares * op.Concat(-1)((untiled(dlocal), untiled(dglobal)))
        dscores = weighted - shares * op.ReduceSum(keep_dims=True)(weighted, -1)
        dq, dk = pulled_back(lambda q, k: _scores(q, k, batch, heads), (q, k), dscores)
        return dq, op.transpose(dk, (1, 0, 3, 2))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        *shares, v = DSDMatmul.sample(draw).inputs
        q, k = (draw.floats(v.swapaxes(0, 1).shape, -1, 1) for _ in range(2))
        return Call(q, k, *shares, *[draw.floats(part.shape, -1, 1) for part in shares])


class DSDMatmul(Primitive):
    """The values, weighted by MatmulDDS's two results. `v` has its row of tiles first, and each tile transposed."""

    def compose(self, local_prob: FloatTensor, global_prob: FloatTensor, v: FloatTensor) -> Tensor:
        require_rank("local_prob", local_prob, 7)
        require_rank("v", v, 4)
        batch, heads, blocks = local_prob.shape[:3]
        require_shape("global_prob", global_prob, [batch, heads, blocks, blocks, 4, TILE, TILE])
        v, product = _by_block(untiled(op.transpose(v, (1, 0, 3, 2))), batch, heads), op.BatchMatMul()
        out = product(untiled(local_prob), v) + product(untiled(global_prob), _global_rows(v))
        return tiled(op.reshape(out, (batch, heads, blocks * BLOCK, -1)))

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        batch, heads, blocks = draw.choice((1, 2, 1), (2, 1, 1), (1, 1, 2))
        shares = [draw.floats((batch, heads, blocks, across, 4, TILE, TILE), 0, 0.1) for across in (4, blocks)]
        return Call(*shares, draw.floats((4 * batch * blocks, heads, TILE, TILE)))


class DSDGrad(Primitive):
    """The gradients of DSDMatmul's three inputs."""

    outputs = ("dlocal", "dglobal", "dv")

    def compose(
        self, local_prob: FloatTensor, global_prob: FloatTensor, v: FloatTensor, y: FloatTensor, dy: FloatTensor
    ) -> tuple[Tensor, ...]:
        require_shape("dy", dy, y.shape)
        return pulled_back(DSDMatmul().compose, (local_prob, global_prob, v), dy)

    @classmethod
    def sample(cls, draw: Draw) -> Call:
        inputs = DSDMatmul.sample(draw).inputs
        batch, heads, blocks = inputs[0].shape[:3]
        dy = draw.floats((batch, heads, 1, 4 * blocks, TILE, TILE), -1, 1)
        return Call(*inputs, dy, dy)
