"""Operators that move values, one element at a time."""

import itertools

import numpy as np

from msops import dtype_to_nptype

from . import witness


def built(shape, element):
    return np.array([element(*place) for place in np.ndindex(*shape)]).reshape(shape)


def replaced(place, axis, value):
    place = list(place)
    place[axis] = value
    return tuple(place)


def transposed(forward, shape, dy):
    """The adjoint of a function that only copies elements."""
    sources = forward(np.arange(int(np.prod(shape))).reshape(shape))
    return built(shape, lambda *place: dy[sources == np.ravel_multi_index(place, shape)].sum())


witness("Zeros")(lambda shape, _: built(shape, lambda *_: 0))
witness("Ones")(lambda shape, _: built(shape, lambda *_: 1))
witness("Eye")(lambda n, m, _: built((n, m), lambda i, j: i == j))
witness("ScalarToArray", "TupleToArray")(np.array)
witness("ScalarToTensor")(lambda x, dtype: dtype_to_nptype(dtype)(x))
witness("ScalarCast")(lambda x, dtype: {"F": float, "I": int, "B": bool}[str(dtype)[0]](x))
witness("InvertPermutation")(lambda x: tuple(map(x.index, range(len(x)))))
witness("Padding")(lambda x, pad_dim_size: x * (np.arange(pad_dim_size) == 0))
witness("TensorCopySlices")(lambda x, value, begin, *_: np.concatenate([x[: begin[0]], value]))


@witness("OneHot")
def one_hot(indices, depth, on, off, axis):
    return np.stack([np.where(indices == i, on, off) for i in range(depth)], axis)


@witness("Slice")
def block(x, begin, size):
    return built(size, lambda *place: x[tuple(np.add(place, begin))])


@witness("SliceGrad")
def block_grad(dy, x, begin, size):
    return transposed(lambda x: block(x, begin, size), x.shape, dy)


@witness("StridedSlice")
def strided_slice(x, begin, end, strides, begin_mask, end_mask, shrink_axis_mask):
    for axis, (start, stop, step) in enumerate(zip(begin, end, strides)):
        n = x.shape[axis]
        start = (0 if step > 0 else n - 1) if begin_mask >> axis & 1 else start
        stop = -1 if step < 0 else n if end_mask >> axis & 1 else min(stop, n)
        x = x.take([start] if axis == 0 and shrink_axis_mask else np.arange(start, stop, step), axis)
    return x[0] if shrink_axis_mask else x


@witness("StridedSliceGrad")
def strided_slice_grad(dy, shape, *bounds, **masks):
    return transposed(lambda x: strided_slice(x, *bounds, **masks), shape, dy)


witness("Pad")(lambda x, paddings: np.pad(x, paddings))


@witness("MirrorPad")
def mirror_pad(x, paddings, mode):
    edge = mode == "SYMMETRIC"
    for axis, (before, after) in enumerate(paddings):
        n = x.shape[axis]
        sources = [-i - edge if i < 0 else 2 * n - 2 + edge - i if i >= n else i for i in range(-before, n + after)]
        x = x.take(sources, axis)
    return x


@witness("MirrorPadGrad")
def mirror_pad_grad(dy, paddings, mode):
    return transposed(lambda x: mirror_pad(x, paddings, mode), tuple(dy.shape - paddings.sum(1)), dy)


@witness("Tile")
def tile(x, multiples):
    x = x.reshape((1,) * (len(multiples) - x.ndim) + x.shape)
    for axis, count in enumerate(multiples):
        x = np.concatenate([x] * count, axis)
    return x


@witness("ReverseV2")
def reverse(x, axis):
    for one in axis:
        x = x.take(np.arange(x.shape[one] - 1, -1, -1), one)
    return x


@witness("ReverseSequence")
def reverse_sequence(x, lengths, seq_dim, batch_dim):
    def element(*place):
        step, length = place[seq_dim], lengths[place[batch_dim]]
        return x[replaced(place, seq_dim, length - 1 - step) if step < length else place]

    return built(x.shape, element)


@witness("Roll")
def roll(x, shift, axis):
    return built(x.shape, lambda *place: x[replaced(place, axis, (place[axis] - shift) % x.shape[axis])])


@witness("DataFormatDimMap")
def dim_map(x, src_format, dst_format):
    return built(x.shape, lambda *place: src_format.find(dst_format[x[place]]))


@witness("DataFormatVecPermute")
def vec_permute(x, src_format, dst_format):
    return np.array([dict(zip(src_format, x))[letter] for letter in dst_format])


@witness("Sort")
def sort(x, axis, descending):
    def order(row):
        return sorted(range(len(row)), key=lambda i: -float(row[i]) if descending else row[i])

    indices = np.apply_along_axis(order, axis, x)
    return gather_d(x, axis, indices), indices


def extremum(descending):
    def find(x, axis, keep_dims=False):
        return [part.take([0] if keep_dims else 0, axis) for part in sort(x, axis, descending)[::-1]]

    return find


witness("ArgMaxWithValue")(extremum(True))
witness("ArgMinWithValue")(extremum(False))
witness("Argmax")(lambda x, axis: extremum(True)(x, axis)[0])
witness("Argmin")(lambda x, axis: extremum(False)(x, axis)[0])
witness("TopK")(lambda x, k: [part[..., :k] for part in sort(x, -1, True)])
witness("NthElement")(lambda x, n, reverse: sort(x, -1, reverse)[0][..., n])
witness("InTopK")(lambda x, targets, k: np.array([row[i] >= sorted(row)[-k] for row, i in zip(x, targets)]))


@witness("SearchSorted", "LowerBound")
def search_sorted(rows, values, right=False, **_):
    return built(values.shape, lambda i, j: sum(rows[i] <= values[i, j] if right else rows[i] < values[i, j]))


witness("UpperBound")(lambda rows, values: search_sorted(rows, values, right=True))


@witness("Unique")
def unique(x):
    distinct = list(dict.fromkeys(x.tolist()))
    return np.array(distinct), np.array([distinct.index(value) for value in x])


@witness("UniqueWithPad")
def unique_with_pad(x, pad):
    distinct, idx = unique(x)
    return np.array([*distinct, *[pad] * len(x)][: len(x)]), idx


@witness("UniqueConsecutive")
def unique_consecutive(x, axis, **_):
    runs = [list(run) for _, run in itertools.groupby((x.ravel() if axis is None else x).tolist())]
    idx = np.array([number for number, run in enumerate(runs) for _ in run])
    return np.array([run[0] for run in runs]), idx.reshape(x.shape if axis is None else -1), [*map(len, runs)]


@witness("ListDiff")
def list_diff(x, y):
    idx = [i for i, value in enumerate(x) if value not in y.tolist()]
    return x[idx], np.array(idx)


@witness("GatherD")
def gather_d(x, dim, index):
    return built(index.shape, lambda *place: x[replaced(place, dim, index[place])])


witness("GatherDGrad")(lambda index, dy, dim, shape: transposed(lambda x: gather_d(x, dim, index), shape, dy))
witness("GatherNd")(lambda x, indices: x[tuple(np.moveaxis(indices, -1, 0))])
witness("SparseGatherV2")(np.take)


@witness("EmbeddingLookup")
def embedding_lookup(table, indices, offset):
    return (indices[..., None] - offset == np.arange(len(table))) @ table.astype(float)


@witness("PadV3")
def pad_v3(x, paddings, *value, mode):
    pairs = [(0, 0)] * (x.ndim - len(paddings) // 2) + paddings.reshape(-1, 2)[::-1].tolist()
    return np.pad(x, pairs, mode, **({"constant_values": value[0]} if value else {}))


witness("GatherDGradV2")(lambda x, index, dy, dim: transposed(lambda x: gather_d(x, dim, index), x.shape, dy))
witness("ArgminV2")(lambda x, axis: extremum(False)(x, axis)[0])
witness("HammingWindow")(lambda length, periodic: np.hamming(length[0] + periodic)[: length[0]])
witness("LeftShift")(lambda x, y: x * 2 ** y.astype(int))
witness("RightShift")(lambda x, y: x // 2 ** y.astype(int))


@witness("UniqueGrad")
def unique_grad(dout, out):
    idx = out[1].tolist()
    return np.array([0 if value in idx[:position] else dout[0][value] for position, value in enumerate(idx)])
