import math

import numpy as np
from scipy.linalg import block_diag
from scipy.special import softmax

from . import judge, witness


@witness("Cholesky")
def cholesky(x, lower, clean):
    factor = np.linalg.cholesky(x) + np.triu(x, 1) * (not clean)
    return factor if lower else factor.T


@witness("CholeskyTrsm")
def inverse_factor(x, split_dim):
    if side := min(split_dim, len(x)):
        whole = block_diag(x, np.eye(side))
        x = [whole[start:, start:][:side, :side] for start in range(0, len(x), side)]
    return np.linalg.inv(np.linalg.cholesky(x))


witness("CusCholeskyTrsm")(lambda x: np.linalg.inv(np.linalg.cholesky(x).T)[None])
witness("DetTriangle")(lambda x, fill_mode: np.linalg.det(x))
witness("CusBatchMatMul")(lambda a, b: np.einsum("nij,nkj->nik", a, b))
witness("CusMatrixCombine")(lambda blocks: block_diag(*blocks))
witness("CusTranspose02314")(lambda x: np.array([x[n, :, i, j] for n, i, j in np.ndindex(x[:, 0].shape)]))


@witness("CusMatMulCube")
def cube(a, b, transpose_a, transpose_b):
    return np.einsum(f"{'ji' if transpose_a else 'ij'},{'kj' if transpose_b else 'jk'}", a, b)


@witness("CusFusedAbsMax1")
def abs_max(x, origin_shape):
    if x.ndim == 2:
        return [abs(x).max()]
    side = origin_shape[0] if origin_shape[0] > 0 else None
    return np.full((32, 64), abs(block_diag(*x)[:side, :side]).max())


def joined(tiles):
    return np.block([list(row) for row in tiles.swapaxes(0, 1)])


def grouped_column(channel, tap, taps):
    return channel // 16 * taps * 16 + tap * 16 + channel % 16


@witness("CusMatMulCubeDenseLeft", "CusMatMulCubeFraczLeftCast")
def left(g, w):
    return np.tensordot(joined(g)[: len(w), : len(w)], w, 1)


@witness("CusMatMulCubeDenseRight", "CusMatMulCubeFraczRightMul")
def right(w, a, scale):
    taps = math.prod(w.shape[2:])
    order = [grouped_column(channel, tap, taps) for channel, tap in np.ndindex(w.shape[1], taps)]
    return (w.reshape(len(w), -1) @ joined(a)[np.ix_(order, order)]).reshape(w.shape) * scale


@witness("UpdateThorGradient")
def thor_gradient(g, gradient, a, split_dim):
    height, width = gradient.shape
    rows = block_diag(*g)[:, :height] @ gradient
    return np.array([rows[i] @ block_diag(*a[i // 2])[:width, :width] for i in range(height)])


@witness("ThorIm2Col")
def columns(x, kernel_size, stride=(1, 1), dilation=(1, 1), pad_mode="pad", pad=0):
    reads = []
    for side, size, step, gap, amount in zip(x.shape[2:], kernel_size, stride, dilation, np.broadcast_to(pad, 2)):
        reach = (size - 1) * gap
        count = math.ceil(side / step) if pad_mode == "same" else (side + 2 * amount - reach - 1) // step + 1
        before = max((count - 1) * step + reach + 1 - side, 0) // 2 if pad_mode == "same" else amount
        reads.append(np.add.outer(np.arange(size) * gap, np.arange(count) * step - before)[..., None] == range(side))
    return np.einsum("nchw,iyh,jxw->cijnyx", x, *reads)


@witness("Im2Col")
def unfolded(x, ksizes, strides, dilations, pads):
    parts = columns(x, ksizes, strides, dilations, pad=pads)
    return np.moveaxis(parts.reshape(-1, *parts.shape[3:]), 1, 0)


@witness("NewIm2Col")
def new_columns(x, ksizes, padding_mode, strides):
    parts = np.einsum("cijnyx->nyxijc", columns(x, ksizes, (strides, strides), pad_mode=padding_mode.lower()))
    return parts.reshape(*parts.shape[:3], -1)


def grouped_rows(parts):
    channels, taps = len(parts), parts.shape[1] * parts.shape[2]
    parts = parts.reshape(channels, taps, -1)
    out = np.zeros((parts.shape[2], math.ceil(channels / 16) * 16 * taps))
    for channel, tap in np.ndindex(channels, taps):
        out[:, grouped_column(channel, tap, taps)] = parts[channel, tap]
    return out


@witness("CusImg2Col")
def cus_columns(x, ksizes, strides):
    parts = columns(x, ksizes[1:3], strides[1:3], pad=ksizes[1] // 2)
    return grouped_rows(parts[..., : x.shape[2] // strides[1], : x.shape[3] // strides[2]])


def cut(matrix):
    """Into tiles, with the row of tiles first."""
    return np.array([np.hsplit(band, band.shape[1] // 16) for band in np.vsplit(matrix, len(matrix) // 16)])


@witness("LoadIm2Col")
def loaded_columns(x, ksizes, strides):
    tiles = cut(grouped_rows(columns(x, ksizes, pad_mode="same")))
    return tiles if x[0, 0].size % 16 else np.array(np.split(tiles, len(x)))


@witness("ProdForceSeA")
def forces(net, deriv, neighbours):
    out = np.zeros((*net.shape[:2], 3))
    for frame, atom, descriptor in np.ndindex(net.shape):
        pull, other = (
            net[frame, atom, descriptor] * deriv[frame, atom, descriptor],
            neighbours[frame, atom, descriptor // 4],
        )
        out[frame, atom] -= pull
        out[frame, other] += pull * (other >= 0)
    return out


def attended(matrix, batch, heads):
    """For each sequence, head and block: its index, its own rows and the global rows."""
    sequences = [np.hsplit(rows, heads) for rows in np.vsplit(matrix, batch)]
    length = len(matrix) // batch
    for b, head, block in np.ndindex(batch, heads, length // 64):
        rows = sequences[b][head]
        yield (b, head, block), rows[64 * block :][:64], rows[np.arange(length) % 64 // 16 == 3 - head % 4]


@witness("MatmulDDS")
def attention_shares(q, k, local_mask, global_mask, bs, heads):
    near, far = [], []
    for ((b, _, block), queries, _), (_, own, shared) in zip(*[attended(joined(x), bs, heads) for x in (q, k)]):
        own_mask = joined(local_mask)[64 * b :, 64 * block :][:64, :64]
        shared_mask = joined(global_mask)[64 * block :, len(shared) * b :][:64, : len(shared)]
        shares = softmax(np.hstack([queries @ own.T + own_mask, queries @ shared.T + shared_mask]), 1)
        near.append(cut(shares[:, :64]).swapaxes(0, 1))
        far.append(cut(shares[:, 64:]).swapaxes(0, 1))
    return [np.reshape(parts, (bs, heads, -1, *parts[0].shape)) for parts in (near, far)]


@witness("DSDMatmul")
def attention(near, far, v):
    rows = attended(joined(v).T, *near.shape[:2])
    blocks = np.array([joined(near[index]) @ own + joined(far[index]) @ shared for index, own, shared in rows])
    return blocks.reshape(*near.shape[:2], 1, -1, 16, 16)


def assert_adjoint(linear, inputs, incoming, gradients):
    """For a function that is linear in each input: ⟨gradient, d⟩ is ⟨incoming, the change along d⟩."""
    inputs, generator = [x.astype(np.float64) for x in inputs], np.random.default_rng(0)
    for position, gradient in enumerate(gradients):
        direction = generator.normal(size=gradient.shape)
        change = linear(*[x + direction if n == position else x for n, x in enumerate(inputs)]) - linear(*inputs)
        rounding = 50 * np.finfo(gradient.dtype).eps * np.linalg.norm(gradient.astype(np.float64)) + 1e-9
        assert abs(np.sum(gradient * direction) - np.sum(incoming * change)) <= rounding


@judge("DSDGrad")
def attention_grad(gradients, near, far, v, y, dy):
    assert_adjoint(lambda *inputs: attention(*inputs).reshape(dy.shape), (near, far, v), dy, gradients)


@judge("MatmulDDSGrad")
def attention_shares_grad(gradients, q, k, *parts):
    near, far, dnear, dfar = (part.astype(np.float64) for part in parts)
    batch, heads = near.shape[:2]

    def scores(q, k):
        pairs = zip(*[attended(joined(x), batch, heads) for x in (q, k)])
        return np.array([queries @ np.vstack([own, shared]).T for (_, queries, _), (_, own, shared) in pairs])

    def side_by_side(*halves):
        return np.array([np.hstack([joined(x[index]) for x in halves]) for index in np.ndindex(near.shape[:3])])

    p, dp = side_by_side(near, far), side_by_side(dnear, dfar)
    dq, dk = gradients
    assert_adjoint(scores, (q, k), p * (dp - (p * dp).sum(-1, keepdims=True)), (dq, dk.transpose(1, 0, 3, 2)))
