"""Layers that look rows up in a trained table."""

from typing import Any, Literal

import numpy as np

from ...core.checks import NonNegativeInt, Positive, PositiveInt, checked
from ...core.operands import require_rank, require_shape
from ...core.registry import op
from ...core.tensor import Tensor
from ...core.tensor import dtype as mstype
from ...core.weights.initializer import initializer
from ...core.weights.parameter import Parameter
from ..cell import Cell

__all__ = ["Embedding", "EmbeddingLookUpSplitMode", "EmbeddingLookup", "MultiFieldEmbeddingLookup"]

Target = Literal["CPU", "DEVICE"]


class _Embedding(Cell):
    @checked
    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        use_one_hot: bool = False,
        embedding_table: Any = "normal",
        dtype: mstype.DType = mstype.float32,
        padding_idx: NonNegativeInt | None = None,
    ) -> None:
        super().__init__()
        self.vocab_size, self.embedding_size, self.use_one_hot = vocab_size, embedding_size, use_one_hot
        self.dtype, self.padding_idx = dtype, padding_idx
        self.embedding_table = Parameter(initializer(embedding_table, [vocab_size, embedding_size]), "embedding_table")
        if padding_idx is not None:
            if padding_idx >= vocab_size:
                raise ValueError(f"For 'Embedding', 'padding_idx' must be below {vocab_size}, but is {padding_idx}")
            self.embedding_table.writable()[padding_idx] = 0
        self.gather = op.Gather()

    def construct(self, ids: Tensor) -> Tensor:
        if not (self.use_one_hot and isinstance(ids, Tensor)):
            return self.gather(self.embedding_table, ids, 0)
        is_known = op.logical_and(ids >= 0, ids < self.vocab_size)  # the one-hot row of any other id was all zeros
        rows = self.gather(self.embedding_table, op.select(is_known, ids, 0), 0)
        return rows * op.expand_dims(op.cast(is_known, rows.dtype), -1)

    def extend_repr(self) -> str:
        names = ("vocab_size", "embedding_size", "use_one_hot", "embedding_table", "dtype", "padding_idx")
        return ", ".join(f"{name}={getattr(self, name)}" for name in names)


class Embedding(_Embedding):
    """embedding_table[id] for each id. Row `padding_idx` starts as zeros, but is trained like any other."""


class EmbeddingLookUpSplitMode:
    """How a table would be shared out among devices. That changes no number."""

    BATCH_SLICE = "batch_slice"
    FIELD_SLICE = "field_slice"
    TABLE_ROW_SLICE = "table_row_slice"
    TABLE_COLUMN_SLICE = "table_column_slice"
    MODE_LIST = (BATCH_SLICE, FIELD_SLICE, TABLE_ROW_SLICE, TABLE_COLUMN_SLICE)


class _EmbeddingLookup(Cell, EmbeddingLookUpSplitMode):
    @checked
    def __init__(
        self,
        vocab_size: PositiveInt | Target | None = None,
        embedding_size: PositiveInt | None = None,
        param_init: Any = "normal",
        target: Target = "CPU",
        slice_mode: str = "batch_slice",
        manual_shapes: Any = None,
        max_norm: Positive | None = None,
        sparse: bool = True,
        vocab_cache_size: NonNegativeInt = 0,
    ) -> None:
        super().__init__()
        if isinstance(vocab_size, str):
            target = vocab_size
            vocab_size = None
        if (vocab_size is None) != (embedding_size is None):
            raise TypeError(f"For '{type(self).__name__}', give both 'vocab_size' and 'embedding_size'")
        if target == "CPU" and not sparse:
            raise ValueError(f"For '{type(self).__name__}', 'sparse' must be True when 'target' is 'CPU'")
        self.vocab_size, self.embedding_size = vocab_size, embedding_size
        self.max_norm = None if max_norm is None else Tensor(max_norm, mstype.float32)
        self.target, self.sparse, self.vocab_cache_size = target, sparse, vocab_cache_size
        self.slice_mode, self.manual_shapes = slice_mode, manual_shapes
        self.embeddinglookup = op.EmbeddingLookup()
        self.gatherv2 = op.SparseGatherV2() if sparse and vocab_size else op.Gather()
        if vocab_size and embedding_size:
            self.embedding_table = Parameter(initializer(param_init, [vocab_size, embedding_size]), "embedding_table")

    def construct(self, *inputs: Tensor) -> Tensor:
        table, indices = (self.embedding_table, *inputs) if self.vocab_size else inputs
        rows = (self.embeddinglookup if self.target == "CPU" else self.gatherv2)(table, indices, 0)
        if self.max_norm is None:
            return rows
        squared_norms = op.ReduceSum(keep_dims=True)(op.square(op.cast(rows, mstype.float32)), -1)
        return rows * self.max_norm / op.sqrt(op.maximum(squared_norms, self.max_norm**2))


class EmbeddingLookup(_EmbeddingLookup):
    """The table's row for each index, shortened to `max_norm` if it is longer. A `sparse` gradient is a RowTensor.

    Without sizes it has no table, and is called with `(params, indices)`, as in release 0.6. The table is kept whole
    and in one place, so `slice_mode`, `manual_shapes` and `vocab_cache_size` change no number.
    """


class MultiFieldEmbeddingLookup(EmbeddingLookup):
    """For each example and field, the sum, mean or maximum of the weighted rows that belong to that field."""

    OPERATOR_SUM, OPERATOR_MEAN, OPERATOR_MAX = "SUM", "MEAN", "MAX"

    @checked
    def __init__(
        self,
        vocab_size: PositiveInt,
        embedding_size: PositiveInt,
        field_size: PositiveInt,
        param_init: Any = "normal",
        target: Target = "CPU",
        slice_mode: str = "batch_slice",
        feature_num_list: Any = None,
        max_norm: Positive | None = None,
        sparse: bool = True,
        operator: Literal["SUM", "MEAN", "MAX"] = "SUM",
    ) -> None:
        super().__init__(vocab_size, embedding_size, param_init, target, slice_mode, feature_num_list, max_norm, sparse)
        self.field_size, self.operator = field_size, operator

    def construct(self, input_indices: Tensor, input_values: Tensor, field_ids: Tensor) -> Tensor:  # type: ignore[override]
        require_rank("input_indices", input_indices, 2)
        require_shape("input_values", input_values, input_indices.shape)
        require_shape("field_ids", field_ids, input_indices.shape)
        dtypes = input_indices.dtype, input_values.dtype, field_ids.dtype
        if dtypes not in [(index_type, mstype.float32, mstype.int32) for index_type in (mstype.int32, mstype.int64)]:
            raise TypeError(f"the inputs must be int32 or int64, float32 and int32, but are {dtypes}")
        batch = len(input_indices)
        count = batch * self.field_size
        segments = field_ids + Tensor(np.arange(0, count, self.field_size, dtype=np.int32)[:, None])
        weights = op.expand_dims(input_values, -1)
        rows = weights * super().construct(input_indices)
        total_weights = op.unsorted_segment_sum(op.abs(weights), segments, count)
        if self.operator == "MAX":  # a weight of 0 marks padding, which must not win
            highest = op.unsorted_segment_max(rows, op.select(input_values == 0, -1, segments), count)
            merged = op.keep_where(total_weights != 0, highest)
        else:
            merged = op.unsorted_segment_sum(rows, segments, count)
        if self.operator == "MEAN":
            merged = op.DivNoNan()(merged, total_weights)
        return op.reshape(merged, (batch, self.field_size, -1))
