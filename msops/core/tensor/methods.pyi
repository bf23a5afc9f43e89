# Written by `python tests/tools/regenerate.py`.
# mypy: disable-error-code="misc"
from typing import Any

class TensorMethods:
    def abs(self) -> Any: """|x|, with slope 0 at 0."""
    def acos(self) -> Any: """The inverse cosine, from 0 to π."""
    def acosh(self) -> Any: """The inverse hyperbolic cosine, of x from 1 up."""
    from ...ops.functional.images import adaptive_max_pool2d as adaptive_max_pool2d
    def add(self, y: Any) -> Any: """x + y."""
    def addcdiv(self, x1: Any, x2: Any, value: Any) -> Any: """input_data + value · x1 / x2."""
    def addcmul(self, x1: Any, x2: Any, value: Any) -> Any: """input_data + value · x1 · x2."""
    from ...ops.methods.renamed import addmv as addmv
    from ...ops.methods.renamed import addr as addr
    from ...ops.functional.aggregates import all as all
    from ...ops.functional.aggregates import amax as amax
    from ...ops.functional.aggregates import amin as amin
    from ...ops.functional.aggregates import any as any
    from ...ops.functional.formulas import approximate_equal as approximate_equal
    from ...ops.methods.reducing import argmax as argmax
    from ...ops.methods.renamed import argmax_with_value as argmax_with_value
    from ...ops.methods.reducing import argmin as argmin
    from ...ops.methods.renamed import argmin_with_value as argmin_with_value
    def asin(self) -> Any: """The inverse sine, from -π/2 to π/2."""
    def asinh(self) -> Any: """The inverse hyperbolic sine."""
    from ...ops.methods.shaping import astype as astype
    def atan(self) -> Any: """The inverse tangent, from -π/2 to π/2."""
    def atan2(self, y: Any) -> Any: """The angle, from -π to π, whose tangent is x / y."""
    def atanh(self) -> Any: """The inverse hyperbolic tangent."""
    from ...ops.functional.sampling import bernoulli as bernoulli
    def bitwise_and(self, y: Any) -> Any: """The bits that are set in both x and y."""
    def bitwise_or(self, y: Any) -> Any: """The bits that are set in x or y."""
    def bitwise_xor(self, y: Any) -> Any: """The bits in which x and y differ."""
    from ...ops.functional.products import bmm as bmm
    from ...ops.functional.arrays import broadcast_to as broadcast_to
    def ceil(self) -> Any: """The smallest whole number that is not below x."""
    from ...ops.methods.picking import choose as choose
    from ...ops.methods.picking import clip as clip
    from ...ops.functional.images import col2im as col2im
    from ...ops.methods.shaping import copy as copy
    def cos(self) -> Any: """The cosine."""
    def cosh(self) -> Any: """The hyperbolic cosine."""
    from ...ops.functional.aggregates import cummax as cummax
    from ...ops.functional.aggregates import cummin as cummin
    from ...ops.methods.reducing import cumsum as cumsum
    from ...ops.methods.shaping import data_sync as data_sync
    def diag(self) -> Any: """Zeros of shape x.shape + x.shape, with x[i] at [i, i]."""
    from ...ops.methods.picking import diagonal as diagonal
    from ...ops.methods.shaping import dim as dim
    def erf(self) -> Any: """The error function: 2 / √π times the integral of exp(-t²) from 0 to x."""
    def erfc(self) -> Any: """1 - erf(x), accurate for large x."""
    def exp(self) -> Any: """e to the power x."""
    from ...ops.methods.shaping import expand_as as expand_as
    def expand_dims(self, axis: Any) -> Any: """Inserts an axis of length 1."""
    from ...ops.methods.picking import fill as fill
    def fills(self, value: Any) -> Any: """One number, in the shape and dtype of x."""
    from ...ops.methods.shaping import flatten as flatten
    from ...ops.methods.shaping import flush_from_cache as flush_from_cache
    def gather(self, indices: Any, axis: Any) -> Any: """The slices of `params` along `axis` that `indices` selects. An index out of range gives zeros."""
    def gather_elements(self, dim: Any, index: Any) -> Any: """Each element comes from its own place in x, except that `index` gives the position along `dim`."""
    def gather_nd(self, indices: Any) -> Any: """The slices of x at the coordinates on the last axis of `indices`. Coordinates outside x give zeros."""
    def ger(self, x2: Any) -> Any: """The outer product of two vectors."""
    from ...ops.functional.activations import hardshrink as hardshrink
    from ...ops.functional.updates import index_fill as index_fill
    from ...ops.methods.shaping import init_check as init_check
    from ...ops.functional.updates import inplace_update as inplace_update
    def inv(self) -> Any: """1 / x, the same as Reciprocal."""
    def invert(self) -> Any: """x with every bit flipped."""
    from ...ops.functional.formulas import isclose as isclose
    def isfinite(self) -> Any: """Whether x is neither infinite nor NaN."""
    from ...ops.methods.picking import item as item
    from ...ops.methods.picking import itemset as itemset
    def lerp(self, end: Any, weight: Any) -> Any: """start + weight · (end - start). The weight may be a Python number."""
    def log(self) -> Any: """The natural logarithm."""
    def log1p(self) -> Any: """log(1 + x), accurate near 0."""
    def log_matrix_determinant(self) -> Any: """The sign of each determinant, and the logarithm of its absolute value."""
    from ...ops.functional.formulas import logit as logit
    from ...ops.functional.arrays import masked_fill as masked_fill
    def masked_select(self, mask: Any) -> Any: """The elements of x at which the mask holds, as a vector. The two are broadcast together."""
    def matrix_determinant(self) -> Any: """The determinant of each matrix."""
    from ...ops.methods.reducing import max as max
    from ...ops.functional.aggregates import mean as mean
    from ...ops.functional.aggregates import median as median
    from ...ops.methods.reducing import min as min
    def minimum(self, y: Any) -> Any: """The smaller of x and y. At a tie, the release and the device decide which gets the gradient."""
    from ...ops.functional.arrays import narrow as narrow
    from ...ops.methods.shaping import ndimension as ndimension
    def nonzero(self) -> Any: """The coordinates of the elements that are not 0, a row for each."""
    from ...ops.functional.aggregates import norm as norm
    from ...ops.methods.renamed import pow as pow
    from ...ops.functional.aggregates import prod as prod
    from ...ops.methods.reducing import ptp as ptp
    from ...ops.functional.sampling import random_categorical as random_categorical
    from ...ops.methods.shaping import ravel as ravel
    from ...ops.functional.aggregates import renorm as renorm
    from ...ops.methods.shaping import repeat as repeat
    from ...ops.methods.shaping import reshape as reshape
    from ...ops.methods.shaping import resize as resize
    def round(self) -> Any: """The nearest whole number; at a tie, the even one."""
    def scatter_add(self, indices: Any, updates: Any) -> Any: """`ScatterNdAdd` on a copy of x."""
    def scatter_div(self, indices: Any, updates: Any) -> Any: """`ScatterNdDiv` on a copy of x."""
    def scatter_max(self, indices: Any, updates: Any) -> Any: """`ScatterNdMax` on a copy of x."""
    def scatter_min(self, indices: Any, updates: Any) -> Any: """`ScatterNdMin` on a copy of x."""
    def scatter_mul(self, indices: Any, updates: Any) -> Any: """`ScatterNdMul` on a copy of x."""
    def scatter_sub(self, indices: Any, updates: Any) -> Any: """`ScatterNdSub` on a copy of x."""
    from ...ops.methods.picking import searchsorted as searchsorted
    from ...ops.methods.picking import select as select
    def sigmoid(self) -> Any: """1 / (1 + exp(-x))."""
    from ...ops.functional.activations import soft_shrink as soft_shrink
    from ...ops.functional.arrays import split as split
    def sqrt(self) -> Any: """√x."""
    def square(self) -> Any: """x²."""
    from ...ops.methods.shaping import squeeze as squeeze
    from ...ops.methods.reducing import std as std
    def sub(self, y: Any) -> Any: """x - y."""
    from ...ops.methods.reducing import sum as sum
    from ...ops.functional.decompositions import svd as svd
    from ...ops.methods.shaping import swapaxes as swapaxes
    from ...ops.methods.picking import take as take
    def tan(self) -> Any: """The tangent."""
    def tanh(self) -> Any: """The hyperbolic tangent."""
    from ...ops.methods.renamed import to_coo as to_coo
    from ...ops.methods.renamed import to_csr as to_csr
    from ...ops.functional.arrays import top_k as top_k
    from ...ops.methods.reducing import trace as trace
    from ...ops.methods.shaping import transpose as transpose
    from ...ops.functional.arrays import unique_consecutive as unique_consecutive
    def unique_with_pad(self, pad_num: Any) -> Any: """`Unique`, with the distinct values filled up to the length of x by `pad_num`."""
    def unsorted_segment_max(self, segment_ids: Any, num_segments: Any) -> Any: """Row s is the maximum of the slices of x whose id is s. Without any, it is the dtype's lowest number."""
    def unsorted_segment_min(self, segment_ids: Any, num_segments: Any) -> Any: """Row s is the minimum of the slices of x whose id is s. Without any, it is the dtype's highest number."""
    def unsorted_segment_prod(self, segment_ids: Any, num_segments: Any) -> Any: """Row s is the product of the slices of x whose id is s."""
    from ...ops.methods.shaping import value as value
    from ...ops.methods.reducing import var as var
    from ...ops.methods.shaping import view as view
    def xdivy(self, y: Any) -> Any: """x / y, and 0 where x is 0. There the gradient of x is 0 too."""
    def xlogy(self, y: Any) -> Any: """x · log y, and 0 where x is 0. There the gradient of x is 0 too."""
