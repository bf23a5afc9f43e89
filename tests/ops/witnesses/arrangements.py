"""Blocks, diagonals, masks, ranges and sparse tensors, one element at a time."""

import functools
import itertools

import numpy as np

from . import witness
from .arrays import built, replaced, transposed

witness("GpuConvertToDynamicShape", "ConvertToDynamic", "ErrorOnDynamicShapeInput")(lambda x, *_: x)
witness("TensorShape")(lambda x: np.array(x.shape))
witness("DynamicBroadcastTo")(lambda x, shape: x * np.ones(shape))
witness("FillV2")(lambda shape, value: built(shape, lambda *_: value))
witness("Fills")(lambda x, value: built(x.shape, lambda *_: value))
witness("Unsqueeze")(np.expand_dims)
witness("ConjugateTranspose")(np.transpose)
witness("ParallelConcat")(lambda xs: np.array([x[0] for x in xs]))


@witness("DynamicBroadcastGradientArgs")
def summed_axes(*shapes):
    rank = max(map(len, shapes))
    ones = [[i for i in range(rank) if i < rank - len(shape) or shape[i - rank] == 1] for shape in shapes]
    return [[], []] if shapes[0] == shapes[1] else ones


@witness("SplitV")
def split(x, size_splits, **_):
    parts = []
    for size in size_splits[:0:-1]:
        x, parts = x[..., :-size], [x[..., -size:], *parts]
    return [x, *parts]


@witness("ConcatOffset")
def concat_offset(xs, axis):
    return tuple(replaced([0] * x.ndim, axis, sum(y.shape[axis] for y in xs[:i])) for i, x in enumerate(xs))


def offsets(x, block_shape):
    return [x[..., i :: block_shape[0], j :: block_shape[1]] for i, j in np.ndindex(*block_shape)]


@witness("SpaceToDepth")
def space_to_depth(x, block_size):
    return np.concatenate(offsets(x, [block_size] * 2), 1)


@witness("DepthToSpace")
def depth_to_space(x, block_size):
    n, c, h, w = x.shape
    shape = n, c // block_size**2, h * block_size, w * block_size
    return transposed(lambda y: space_to_depth(y, block_size), shape, x)


@witness("SpaceToBatch", "SpaceToBatchND")
def space_to_batch(x, paddings, block_shape=(2, 2), **_):
    return np.concatenate(offsets(np.pad(x, [(0, 0), (0, 0), *paddings], constant_values=0), block_shape))


@witness("BatchToSpace", "BatchToSpaceND")
def batch_to_space(x, crops, block_shape=(2, 2), **_):
    shape = len(x) // np.prod(block_shape), x.shape[1], *np.multiply(x.shape[2:], block_shape)
    whole = transposed(lambda y: space_to_batch(y, [(0, 0)] * 2, block_shape), shape, x)
    return whole[..., crops[0][0] : shape[2] - crops[0][1], crops[1][0] : shape[3] - crops[1][1]]


witness("Diag")(lambda x: built(x.shape * 2, lambda *i: x[i[: x.ndim]] * (i[: x.ndim] == i[x.ndim :])))
witness("DiagPart")(lambda x: built(x.shape[: x.ndim // 2], lambda *i: x[i + i]))
witness("Tril")(lambda x, diagonal: np.tril(x, diagonal))
witness("Triu")(lambda x, diagonal: np.triu(x, diagonal))
witness("MatrixBandPart")(lambda x, low, up: np.tril(np.triu(x, -9 if low < 0 else -low), 9 if up < 0 else up))
witness("MatrixDiag")(lambda x, _: np.apply_along_axis(np.diag, -1, x))
witness("MatrixDiagPart")(lambda x, _: np.einsum("...ii->...i", x[..., : min(x.shape[-2:]), : min(x.shape[-2:])]))
witness("MatrixSetDiag")(lambda x, diagonal, _: set_band(x, diagonal, (0, 0), "LEFT_LEFT"))


@witness("FillDiagonal")
def fill_diagonal(x, fill_value, wrap):
    return built(x.shape, lambda i, j: fill_value if (i % (x.shape[1] + 1) if wrap else i) == j else x[i, j])


@witness("MatrixDiagPartV3")
def band(x, k, padding, align):
    diagonals = {d: x.diagonal(d, -2, -1) for d in range(k[1], k[0] - 1, -1)}
    longest, rows = max(row.shape[-1] for row in diagonals.values()), []
    for d, row in diagonals.items():
        gap = np.full((*row.shape[:-1], longest - row.shape[-1]), padding)
        rows.append(np.concatenate([gap, row] if align.split("_")[d < 0] == "RIGHT" else [row, gap], -1))
    return np.stack(rows, -2) if len(rows) > 1 else rows[0]


@witness("MatrixSetDiagV3")
def set_band(x, packed, k, align):
    places, out = band(np.arange(x.size).reshape(x.shape), k, -1, align), x.flatten()
    out[places[places >= 0]] = packed[places >= 0]
    return out.reshape(x.shape)


@witness("MatrixDiagV3")
def from_band(packed, k, rows, columns, padding, align):
    return set_band(np.full((*packed.shape[: -1 if k[0] == k[1] else -2], rows, columns), padding), packed, k, align)


@witness("MaskedSelect")
def masked_select(x, mask):
    return np.array([value for value, keep in np.broadcast(x, mask) if keep])


witness("MaskedSelectGrad")(lambda x, mask, dy: transposed(lambda x: masked_select(x, mask), x.shape, dy))
witness("MaskedFill")(lambda x, mask, value: x * ~mask + value * mask)
witness("NonZero")(lambda x: np.reshape([place for place in np.ndindex(x.shape) if x[place]], (-1, x.ndim)))
witness("SequenceMask")(lambda lengths, n: built((*lengths.shape, n), lambda *i: i[-1] < lengths[i[:-1]]))
witness("Range")(lambda *bounds: list(range(*map(int, bounds))))
witness("RangeAt")(lambda x, start, limit, delta: np.polyval([delta, start], x))
witness("LinSpaceAt")(lambda _, start, stop, num: np.linspace(start, stop, num))
witness("LogSpace")(lambda start, end, steps, base: base ** linspace(start, end, steps))
witness("UnravelIndex")(lambda indices, dims: np.array(list(np.ndindex(*dims)))[indices].T)


@witness("LinSpace")
def linspace(start, stop, num):
    return np.array([start + (stop - start) * i / max(num - 1, 1) for i in range(num)])


@witness("Meshgrid")
def meshgrid(xs, indexing):
    grids = np.moveaxis(np.reshape(list(itertools.product(*xs)), (*map(len, xs), -1)), -1, 0)
    return list(grids.swapaxes(1, 2) if indexing == "xy" else grids)


def row_update(rule):
    def update(x, v, indices):
        return np.array([rule(x[i : i + 1], v[[indices.index(i)]])[0] if i in indices else x[i] for i in range(len(x))])

    return update


witness("InplaceUpdate")(row_update(lambda _, v: v))
witness("InplaceAdd")(row_update(np.add))
witness("InplaceSub")(row_update(np.subtract))
witness("IndexFill")(lambda x, dim, index, value: built(x.shape, lambda *i: value if i[dim] in index else x[i]))


@witness("IndexAdd")
def index_add(x, indices, y, axis):
    x[...] = x + transposed(lambda x: x.take(indices, axis), x.shape, y)
    return x


@witness("TensorScatterElements", "ScatterAddWithAxis")
def scatter_elements(x, indices, updates, axis, reduction="add"):
    x = x.copy()
    for place in np.ndindex(indices.shape):
        target = replaced(place, axis, indices[place])
        x[target] = updates[place] + (x[target] if reduction == "add" else 0)
    return x


@witness("DynamicStitch")
def stitch(indices, data):
    rows = dict(zip(itertools.chain(*indices), itertools.chain(*data)))
    return np.array([rows.get(i, 0 * data[0][0]) for i in range(max(rows) + 1)])


@witness("SparseToDense")
def dense(indices, values, shape):
    return built(shape, lambda *place: values[(indices == place).all(1)].sum())


witness("SparseTensorDenseAdd")(lambda indices, values, shape, other: dense(indices, values, shape) + other)


@witness("SparseTensorDenseMatmul")
def sparse_matmul(indices, values, shape, right, adjoint_st, adjoint_dt):
    left = dense(indices, values, shape)
    return (left.T if adjoint_st else left) @ (right.T if adjoint_dt else right)


@witness("Coalesce")
def coalesce(indices, values, shape):
    places = np.array(sorted(set(zip(*indices)))).T
    return places, dense(indices.T, values, shape)[tuple(places)], shape


@witness("ConfusionMatrix")
def confusion(labels, predictions, weights, num_classes):
    return dense(np.column_stack([labels, predictions]), weights, [num_classes] * 2)


def sparse_segments(reduce):
    return lambda x, rows, ids: [reduce(x[rows[ids == s]], 0) if s in ids else 0 * x[0] for s in range(ids[-1] + 1)]


witness("SparseSegmentSum")(sparse_segments(np.sum))
witness("SparseSegmentMean")(sparse_segments(np.mean))


@functools.cache
def distance(a, b):
    if not a or not b:
        return len(a + b)
    return min(distance(a[1:], b) + 1, distance(a, b[1:]) + 1, distance(a[1:], b[1:]) + (a[0] != b[0]))


@witness("EditDistance")
def edit_distance(indices, values, shape, truth_indices, truth_values, _, normalize):
    def of_row(row):
        truth = tuple(truth_values[truth_indices[:, 0] == row])
        edits = distance(tuple(values[indices[:, 0] == row]), truth)
        return edits if not (normalize and edits) else edits / len(truth) if truth else np.inf

    return built(shape[:1], of_row)
